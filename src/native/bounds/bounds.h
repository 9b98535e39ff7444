/* Decides which variable a pointer into the stack or into a module means. This is the whole of the
 * folder's interface.
 *
 * A heap pointer gets its tag from malloc(). Machine code has no such moment for a variable, since
 * compilers fold offsets into addresses and share slots. So there is a list of rules for each of
 * three moments. They are tried in order, and each prefers a miss to a false alarm.
 *
 *   taken_address.c   an instruction takes an address
 *   first_use.c       an access is at a constant address that its tag does not settle
 *   symbolic.c        an access is at a symbolic address
 *
 * In a checked build, checked.c keeps the origins close to their variables, and the first rule of
 * the last two lists then settles nearly every access.
 *
 * The rules ask occupant.h what lies at an address. Their examples are in x86-64 assembly. */
#ifndef NATIVE_BOUNDS_BOUNDS_H
#define NATIVE_BOUNDS_BOUNDS_H

#include "native/executor/access.h"

/* ---- While a block is decoded ---- */

/* Copies an instruction to `out`, with up to MOST_NOTES that keep track of what it does to
 * pointers. Returns their number in all. A call of a checked build's hook becomes the check itself.
 */
enum { MOST_NOTES = 2 };
uint32_t bounds_annotate(engine *e, instruction *out, instruction *decoded, bool checked);

/* The same for a whole block, which may grow by one. */
uint32_t bounds_annotate_block(instruction *code, uint32_t count);

/* The note that this adds after a comparison. It does nothing unless the two registers are equal.
 */
void tag_loop_end(machine *m, const instruction *self);

/* ---- Blocks on the stack ---- */

/* Comes after an instruction, once the stack pointer is a constant, while the engine state's
 * `growth` has anything under way. Returns whether it still has. */
bool bounds_follow_stack(executor *ex);

/* A variable-length array or a block of alloca(). No input makes its size more than `most`. */
void bounds_add_stack_block(executor *ex, uint64_t start, value size, uint64_t most);

/* ---- Checked builds ---- */

/* Whether the index that a checked build has just found out of bounds was for a write. `resume` is
 * where its code goes on. */
bool bounds_index_is_written(executor *ex, uint64_t resume);

/* For a store at a symbolic address. If that is in the shadow, it forks over the constants. */
value bounds_settle_shadow_address(executor *ex, value address);

/* ---- Tags for pointers. machine_address() is here too. ---- */

/* For `pointer`, which the current instruction has read from a fixed address. */
term bounds_of_loaded_pointer(executor *ex, uint64_t slot, uint64_t pointer);

/* For a word with no tag, which has been read from a symbolic address. */
term bounds_of_chosen_pointer(executor *ex, term pointer);

/* Tags a model's argument, which may be no pointer at all. */
value bounds_of_argument(executor *ex, value argument);

static inline bool is_frame_base(const executor *ex, uint8_t number, value contents)
{
    const frame *f = top_frame(&ex->state.calls);
    return number == STACK_POINTER || (number == FRAME_POINTER && is_constant(contents) &&
                                       (contents.bits == f->cfa - FRAME_POINTER_DEPTH ||
                                        (f->realigned_base && contents.bits == f->realigned_base)));
}

/* Whether the operand is how compiled code names a slot of its own frame. machine_address() would
 * then give an access the untagged constant `*address`. */
static inline bool names_frame_slot(const executor *ex, const memory_operand *operand,
                                    uint64_t *address)
{
    if (operand->base == NO_REGISTER || operand->index != NO_REGISTER || operand->thread_local ||
        operand->narrow)
        return false;
    const value *base = &ex->state.cpu.registers[operand->base];
    *address = base->bits + (uint64_t)operand->displacement;
    return is_frame_base(ex, operand->base, *base);
}

/* ---- Accesses ---- */

typedef void case_visitor(executor *ex, pointer_case c, void *user);

/* Visits cases whose tags are constants. It forks where a tag cannot be taken apart. */
void visit_cases(executor *ex, term guard, value pointer, case_visitor *visit_case, void *user);

/* What an access must stay inside. */
typedef struct {
    enum {
        NO_INPUT_LEFT,
        BOUNDED_BY_REGION,   /* of a heap block or an input */
        BOUNDED_BY_VARIABLE, /* whose frame may have returned */
        BOUNDED_BY_STRETCH,  /* the one that holds `address` */
    } kind;
    region_id region;
    variable variable;
    uint64_t address;
    /* The variable was chosen by the feasible addresses, and not by a tag. A run on constants would
     * then see an overrun only if it starts in the variable, or in `evident`. */
    bool inferred;
    interval evident[2];
} access_bounds;

/* It may give the case another tag, record faults, fork, and restrict the path. */
access_bounds bounds_of_access(executor *ex, pointer_case *c, const access_request *request,
                               interval sizes);

#endif
