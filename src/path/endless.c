#include "path/endless.h"

#include "path/test_case.h"
#include "report/input.h"
#include "report/print.h"
#include "support/hash.h"

static bool is_reported(path *p, map *reported)
{
    sx_frame where = {0};
    if (p->abstract.of || p->replay || p->seeks_real_fault || p->attempts ||
        !path_frames(p, &where, 1))
        return false;
    uint64_t *times = map_insert(&p->shared->heap, reported,
                                 where.function ? hash_string(where.function) : where.address);
    return times && (*times)++;
}

void path_end_in_endless_loop(path *p, map *reported)
{
    if (is_reported(p, reported)) {
        p->alive = false;
        return;
    }
    char reason[MESSAGE_BYTES];
    writer w = writer_to_buffer(reason, sizeof reason);
    write_text(&w, "an endless loop: the state repeats");
    sx_input *input = path_test_case(p, p->model, TERM_TRUE);
    if (input && input_part_count(input)) {
        write_text(&w, " for the input ");
        print_input_briefly(&w, input);
    }
    sx_input_free(input);
    path_give_up(p, reason);
}
