/* sx_invariant(). A real path checks the condition. Under induction, the path parts in two: one
 * checks it and ends, and the other is cut as at a loop's head and then assumes it.
 *
 * That is sound since each arrival meets the condition, by its first half, and is an instance of
 * the general state. So it is also an instance of that state's inputs that meet the condition. The
 * condition is evaluated only once on each path, or the compiler would reuse its value. */
#include "path/invariant.h"
#include "harness/contracts/models.h"
#include "native/executor/snapshot.h"
#include "native/loops/loops.h"
#include "path/inputs.h"

void begin_invariant(machine *m)
{
    path *p = m->path;
    bool evaluates =
        p->now.invariant == OUTSIDE_INVARIANT && !p->replay && p->drive != DRIVE_SEEDED;
    machine_set_result(m, constant(evaluates));
    if (!evaluates)
        return;
    p->now.invariant = CHECKING_INVARIANT;
    if (!loops_may_cut_here(executor_of(m)))
        return;
    value coin = value_extract(m->pool, value_of(m->pool, path_uninitialized(p, 8)), 0, 1);
    bool assumes = !machine_branch(m, coin);
    p->now.invariant = assumes ? ASSUMING_INVARIANT : CHECKING_INVARIANT_LAST;
    if (assumes)
        loops_cut_after_model(executor_of(m));
}

void end_invariant(machine *m)
{
    value holds = value_extract(m->pool, machine_argument(m, 0), 0, 1);
    path_end_invariant(prepare_question(executor_of(m)), value_term(m->pool, holds, 1));
    stop_if_dead(executor_of(m));
}
