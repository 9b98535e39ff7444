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
 * The rules ask occupant.h what lies at an address. Their examples are in x86-64 assembly. */
#ifndef NATIVE_BOUNDS_BOUNDS_H
#define NATIVE_BOUNDS_BOUNDS_H

#include "native/executor/access.h"

/* ---- While a block is decoded ---- */

/* Copies an instruction to `out`, with up to MOST_NOTES that keep track of what it does to
 * pointers. Returns their number in all. */
enum { MOST_NOTES = 2 };
uint32_t bounds_annotate(engine *e, instruction *out, const instruction *decoded);

/* The same for a whole block, which may grow by one. */
uint32_t bounds_annotate_block(instruction *code, uint32_t count);

/* ---- Tags for pointers. machine_address() is here too. ---- */

/* For `pointer`, which the current instruction has read from a fixed address. */
term bounds_of_loaded_pointer(executor *ex, uint64_t slot, uint64_t pointer);

/* Tags a model's argument, which may be no pointer at all. */
value bounds_of_argument(executor *ex, value argument);

static inline bool is_frame_base(const executor *ex, uint8_t number, value contents)
{
    return number == STACK_POINTER ||
           (number == FRAME_POINTER && is_constant(contents) &&
            contents.bits == top_frame(&ex->state.calls)->cfa - FRAME_POINTER_DEPTH);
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
