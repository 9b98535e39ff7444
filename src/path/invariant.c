#include "path/invariant.h"

#include "path/abstraction.h"
#include "path/decide.h"
#include "path/question.h"
#include "path/test_case.h"
#include "report/input.h"
#include "report/print.h"

/* The condition held of every arrival, so no real path is lost. */
static bool assume_as_shown(path *p, term condition)
{
    bool leaves_inputs_out = p->abstract.of->leaves_inputs_out;
    path_assume(p, condition);
    p->abstract.of->leaves_inputs_out = leaves_inputs_out;
    return path_alive(p);
}

static void report_wrong(path *p, model *witness, term fails, const char *what)
{
    char reason[MESSAGE_BYTES];
    writer w = writer_to_buffer(reason, sizeof reason);
    write_text(&w, "the invariant is wrong: it ");
    write_text(&w, what);
    sx_input *input = path_test_case(p, witness, fails);
    if (input && input_part_count(input)) {
        write_text(&w, " for the input ");
        print_input_briefly(&w, input);
    }
    sx_input_free(input);
    path_note_gap(p, reason);
    p->shared->has_wrong_invariant = !p->seeks_real_fault;
}

static void require_never(path *p, term fails, const char *what)
{
    bool is_repeat = trail_following(&p->trail);
    if (path_query(p, fails) == ANSWER_IMPOSSIBLE || is_repeat || path_leaves_attempt(p))
        return;
    model *witness = NULL;
    if (path_solve(p, fails, &witness) != ANSWER_POSSIBLE) {
        path_note_undecided(p);
    } else if (p->abstract.of) {
        path_add_lead(p, 0, witness);
        path_note_gap(p, "a round may break the invariant");
    } else if (!p->shared->has_wrong_invariant) {
        report_wrong(p, witness, fails, what);
    }
    model_release(path_pool(p), witness);
}

bool path_check_in_invariant(path *p, term fails, const char *kind)
{
    term passes = term_not(path_pool(p), fails);
    if (p->now.invariant == ASSUMING_INVARIANT)
        return assume_as_shown(p, passes);
    char what[MESSAGE_BYTES];
    snprintf(what, sizeof what, "causes %s", kind);
    require_never(p, fails, what);
    return path_assume(p, passes);
}

void path_end_invariant(path *p, term holds)
{
    uint8_t stage = p->now.invariant;
    p->now.invariant = OUTSIDE_INVARIANT;
    if (stage == ASSUMING_INVARIANT)
        assume_as_shown(p, holds);
    else
        require_never(p, term_not(path_pool(p), holds), "is false");
    if (stage == CHECKING_INVARIANT_LAST)
        p->alive = false;
}
