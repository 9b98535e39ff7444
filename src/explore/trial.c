#include "explore/trial.h"

#include "explore/confirm.h"
#include "explore/run.h"
#include "path/inputs.h"
#include "path/seed.h"
#include "support/clock.h"

#define LONGEST_SOLVING (NANOSECONDS_PER_SECOND / 10)

trial run_trial(sx_context *cx, const sx_input *input, drive how, uint64_t most_steps)
{
    open_path *p = paths_open(cx, how);
    if (!p)
        return (trial){0};
    p->is_outside_search = true;
    p->most_steps = most_steps;
    p->ends_at = how == DRIVE_SEEDED ? clock_after(LONGEST_SOLVING) : UNLIMITED;
    trial result = {0};
    if (path_follow(&p->core, input, how)) {
        p->core.seed->is_guess = true;
        if (!run_body(cx, p) || !confirm_path(cx, p))
            return (trial){.context_was_reset = true};
        result.reached_end = path_alive(&p->core);
        result.bytes_taken = p->core.seed->raw_dealt;
    }
    paths_release(cx, p);
    return result;
}
