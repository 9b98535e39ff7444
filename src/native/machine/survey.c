#include "native/machine/survey.h"

#include <limits.h>

#include "native/image/outline.h"
#include "support/file_name.h"

static void list_run(engine *e, const module *m, const code_run *run)
{
    coverage *c = e->shared->coverage;
    char file[PATH_MAX];
    sx_frame place = run->function;
    if (place.file)
        place.file = file_name_join(run->folder, place.file, file, sizeof file);
    uint32_t function = coverage_function(c, &place), line = NOT_LISTED;
    if (run->file)
        line =
            coverage_line(c, file_name_join(run->folder, run->file, file, sizeof file), run->line);

    instruction i = {.length = 1};
    for (uint64_t at = run->addresses.least; at <= run->addresses.most && i.length;
         at += i.length) {
        decode_host_instruction(e, m->bias + at, &i);
        /* A statement such as `break` may be nothing but a nop. */
        if (!instruction_is_padding(&i) || (run->file && at == run->addresses.least))
            coverage_add_probe(c, function, at, line, i.flow == FLOW_BRANCH);
    }
}

uint32_t survey_probe(engine *e, const instruction *i)
{
    coverage *c = e->shared->coverage;
    module *m = module_at(e->image, i->address);
    if (!i->length || !m || m->role != MODULE_USER || module_is_the_command(m))
        return NOT_LISTED;
    const code_outline *outline =
        coverage_meet_module(c, m->path) ? module_outline(e->image, m) : NULL;
    for (size_t run = 0; outline && run < outline->count; run++)
        list_run(e, m, &outline->items[run]);

    uint64_t offset = i->address - m->bias;
    code_run whole;
    if (coverage_find_probe(c, m->path, offset) == NOT_LISTED && !instruction_is_padding(i) &&
        module_function_extent(e->image, m, offset, &whole) &&
        coverage_find_probe(c, m->path, whole.addresses.least) == NOT_LISTED)
        list_run(e, m, &whole);
    return coverage_find_probe(c, m->path, offset);
}
