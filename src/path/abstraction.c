#include "path/abstraction.h"

#include "path/test_case.h"
#include "report/input.h"
#include "report/print.h"

/* Only the user's own invariants are worth an explanation, and finding the place takes time. */
void path_note_obstacle(path *p, const char *what)
{
    abstraction *a = p->abstract.of;
    sx_frame where;
    if (!a->has_invariants)
        return;
    writer w = writer_to_buffer(a->obstacle, sizeof a->obstacle);
    write_text(&w, what);
    if (path_frames(p, &where, 1)) {
        write_text(&w, where.function ? ", in " : ", at ");
        print_frame(&w, &where);
    }
}

/* The model is taken as it is. It still has the values that led through the earlier rounds of a
 * loop, though the constraints on those have been dropped. */
void path_add_lead(path *p, uint64_t fault_key, model *m)
{
    abstract_lead made = {fault_key, path_test_case(p, m, TERM_TRUE)};
    if (!made.input)
        return;
    input_set_loose(made.input);
    if (!vector_push(&p->shared->heap, &p->abstract.of->leads, made))
        sx_input_free(made.input);
}
