#include "native/executor/access.h"

#include "native/executor/snapshot.h"
#include "native/executor/space.h"
#include "path/access.h"

term lies_within(executor *ex, term address, interval range)
{
    term_pool *pool = ex->machine.pool;
    if (interval_empty(range))
        return TERM_FALSE;
    if (interval_holds(range, term_range(pool, address)))
        return TERM_TRUE;
    term into = term_sub(pool, address, word_term(ex, range.least));
    return term_ule(pool, into, word_term(ex, range.most - range.least));
}

bool may_hold(executor *ex, term guard, term condition)
{
    term both = term_and(ex->machine.pool, guard, condition);
    stop_if_dead(ex);
    return machine_may(&ex->machine, value_of(ex->machine.pool, both));
}

void check_target(executor *ex, target *one, term size, pointer_use use)
{
    if (one->guard == TERM_FALSE)
        return;
    path_check_targets(prepare_question(ex), &(targets){one, 1, 1}, size, use);
    stop_if_dead(ex);
}

void check_if(executor *ex, fault_kind kind, term fails, const char *message)
{
    stop_if_dead(ex);
    machine_check(&ex->machine, kind, value_of(ex->machine.pool, fails), message);
}

/* Whether a heap block or an input has this address, but for its upper bits. */
static bool is_truncated_pointer(const executor *ex, uint64_t address)
{
    uint64_t offset = address % SLOT_BYTES - SLOT_MARGIN;
    for (uint64_t high = FIRST_SLOT; address < FIRST_SLOT && high < 4 * FIRST_SLOT;
         high += HOST_END) {
        const object_info *info = memory_object(
            executor_memory(ex), memory_object_at(executor_memory(ex), high + address));
        if (info && offset < info->capacity)
            return true;
    }
    return false;
}

void check_stray(executor *ex, term guard, term address, const access_request *request)
{
    term_pool *pool = ex->machine.pool;
    if (term_is_const(pool, address) && is_truncated_pointer(ex, term_value(pool, address)) &&
        machine_branch(&ex->machine, value_of(pool, guard)))
        machine_give_up(&ex->machine, "a pointer to an input or a large block lost its upper bits");
    term below_stack =
        lies_within(ex, address, (interval){STACK_BOTTOM - STACK_GUARD_BYTES, STACK_BOTTOM - 1});
    if (term_is_const(pool, address))
        check_if(ex, FAULT_STACK_OVERFLOW, term_and(pool, guard, below_stack),
                 STACK_OVERFLOW_MESSAGE);
    target nowhere = {guard, NO_REGION, NO_OBJECT, address, term_range(pool, address), 0};
    check_target(ex, &nowhere, value_term(pool, request->size, 64), request->use);
}

target target_in_region(executor *ex, pointer_case c, region_id region)
{
    term_pool *pool = ex->machine.pool;
    object_id object = memory_region(executor_memory(ex), region)->object;
    uint64_t base = memory_object(executor_memory(ex), object)->address;
    term offset = term_sub(pool, c.address, word_term(ex, base));
    return (target){c.guard, region, object, offset, term_range(pool, offset), 0};
}
