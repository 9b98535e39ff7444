/* The calls that have not returned, kept apart from the stack's memory, which code can corrupt. */
#ifndef NATIVE_EXECUTOR_CALL_STACK_H
#define NATIVE_EXECUTOR_CALL_STACK_H

#include "support/chain.h"
#include "support/hash.h"

/* Each costs a tag for each variable of a frame, so they come round again. */
enum { FRAME_GENERATIONS = 4096 };

typedef struct {
    uint64_t cfa; /* the canonical frame address: the stack pointer before the call */
    uint64_t return_address;
    uint64_t identity;  /* tells it from the frames that were here before */
    uint64_t left_from; /* the user's jump out of the user's code, in a tail call; or 0 */
    uint64_t entered;   /* where the user's call or jump entered other code; or 0 */
    uint64_t sanitized; /* the start of the variables that AddressSanitizer has laid out; or 0 */
    uint64_t realigned_base; /* its frame pointer, if that lies below a gap for alignment; or 0 */
    uint32_t newest_block;   /* the tag of its last variable-length array or alloca() block; or 0 */
    bool escaped;            /* a pointer into it has been stored outside it */
    bool replaced;           /* it runs a model's replacement, or a helper of one */
} frame;

typedef struct {
    VECTOR(frame) frames; /* the first is no call: it holds the outermost call's arguments */
    chain *shared;        /* a copy that snapshots share, of which `unchanged` frames are current */
    size_t unchanged;
    /* Successive calls from one site have one identity, and so share their variables' tags. That is
     * harmless unless a pointer outlives its frame, so this counts the frames that let one out. */
    uint64_t generation;
} call_stack;

static inline const frame *top_frame(const call_stack *s) { return &vector_last(&s->frames); }

static inline frame *change_frame(call_stack *s, size_t depth)
{
    if (s->unchanged > depth)
        s->unchanged = depth;
    return &s->frames.items[depth];
}

static inline frame *change_top_frame(call_stack *s)
{
    return change_frame(s, s->frames.count - 1);
}

static inline void pop_frame(call_stack *s)
{
    s->generation += change_top_frame(s)->escaped;
    s->frames.count--;
}

/* Returns false when memory runs out. */
static inline bool push_frame(heap *h, call_stack *s, uint64_t cfa, uint64_t return_address)
{
    uint64_t identity = (cfa + s->frames.count) * GOLDEN_RATIO + return_address +
                        (s->generation % FRAME_GENERATIONS << 48);
    frame made = {.cfa = cfa, .return_address = return_address, .identity = identity};
    return vector_push(h, &s->frames, made);
}

/* The index of the innermost frame whose canonical address lies above `address`. */
size_t frame_holding(const call_stack *s, uint64_t address);

/* Takes time only for the frames that changed since the last call. */
chain *call_stack_share(heap *h, call_stack *s);
bool call_stack_restore(heap *h, call_stack *s, chain *shared);
bool same_shared_frames(const chain *a, const chain *b);
void call_stack_empty(heap *h, call_stack *s);

#endif
