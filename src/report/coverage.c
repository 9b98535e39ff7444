#include "report/coverage.h"

#include "support/clock.h"
#include "support/hash.h"

enum { FIRST_SPACING = 1000 }; /* nanoseconds */

#define MEASURE(name)                                                                              \
    {                                                                                              \
        name, "coverage." name ".covered", "coverage." name ".total"                               \
    }

const measure_names measures[MEASURE_COUNT] = {[MEASURE_LINES] = MEASURE("lines"),
                                               [MEASURE_FUNCTIONS] = MEASURE("functions"),
                                               [MEASURE_BRANCHES] = MEASURE("branches"),
                                               [MEASURE_INSTRUCTIONS] = MEASURE("instructions")};

coverage *coverage_new(heap *h, uint64_t serial)
{
    coverage *c = heap_zeroed(h, 1, sizeof *c);
    if (!c)
        return NULL;
    c->memory = h;
    c->serial = serial;
    c->sample_spacing = FIRST_SPACING;
    if (vector_push(h, &c->probes, (probe){.counts = {1, 1, 1}}) &&
        vector_push(h, &c->lines, (covered_line){.covered = true}) &&
        vector_push(h, &c->functions, (covered_function){0}))
        return c;
    coverage_free(c);
    return NULL;
}

void coverage_free(coverage *c)
{
    if (!c)
        return;
    heap *h = c->memory;
    name_table_free(h, &c->names);
    vector_free(h, &c->probes);
    vector_free(h, &c->lines);
    vector_free(h, &c->functions);
    map *maps[] = {&c->probe_indexes, &c->line_indexes, &c->function_indexes, &c->modules};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(h, maps[i]);
    site_table_free(h, &c->sites);
    heap_free(h, c);
}

static uint64_t key_of(const char *name, uint64_t number)
{
    return hash_join(hash_string(name), number);
}

bool coverage_meet_module(coverage *c, const char *module)
{
    uint64_t *meetings = map_insert(c->memory, &c->modules, hash_string(module));
    return meetings && (*meetings)++ == 0;
}

uint32_t coverage_line(coverage *c, const char *file, unsigned number)
{
    uint64_t *index = map_insert(c->memory, &c->line_indexes, key_of(file, number));
    if (!index || *index)
        return index ? (uint32_t)*index : NOT_LISTED;
    covered_line line = {.file = name_intern(c->memory, &c->names, file), .number = number};
    if (vector_push(c->memory, &c->lines, line))
        *index = ++c->totals[MEASURE_LINES].total;
    return (uint32_t)*index;
}

uint32_t coverage_function(coverage *c, const sx_frame *place)
{
    uint64_t *index =
        map_insert(c->memory, &c->function_indexes, key_of(place->module, place->address));
    if (!index || *index)
        return index ? (uint32_t)*index : NOT_LISTED;
    covered_function function = {.place = frame_intern(c->memory, &c->names, place)};
    if (vector_push(c->memory, &c->functions, function))
        *index = ++c->totals[MEASURE_FUNCTIONS].total;
    return (uint32_t)*index;
}

void coverage_add_probe(coverage *c, uint32_t function, uint64_t offset, uint32_t line,
                        bool branches)
{
    if (function == NOT_LISTED)
        return;
    covered_function *f = &c->functions.items[function];
    uint64_t *index = map_insert(c->memory, &c->probe_indexes, key_of(f->place.module, offset));
    probe added = {.line = line, .function = function, .branches = branches};
    if (!index || *index || !vector_push(c->memory, &c->probes, added))
        return;
    *index = ++c->totals[MEASURE_INSTRUCTIONS].total;
    if (f->entry == NOT_LISTED && offset >= f->place.address)
        f->entry = (uint32_t)*index;
    unsigned ways = branches ? 2 : 0;
    f->instructions.total++;
    f->branches.total += ways;
    c->totals[MEASURE_BRANCHES].total += ways;
}

uint32_t coverage_find_probe(const coverage *c, const char *module, uint64_t offset)
{
    const uint64_t *index = map_find(&c->probe_indexes, key_of(module, offset));
    return index ? (uint32_t)*index : NOT_LISTED;
}

/* Each stretch of time keeps its last sample. */
static void append_sample(coverage *c, coverage_sample sample)
{
    if (c->sample_count > 0 && c->samples[c->sample_count - 1].nanoseconds / c->sample_spacing >=
                                   sample.nanoseconds / c->sample_spacing)
        c->sample_count--;
    c->samples[c->sample_count++] = sample;
}

static void take_sample(coverage *c, uint64_t nanoseconds, uint64_t paths)
{
    while (c->sample_count == MOST_SAMPLES) {
        c->sample_spacing *= 2;
        c->sample_count = 0;
        for (size_t i = 0; i < MOST_SAMPLES; i++)
            append_sample(c, c->samples[i]);
    }
    coverage_sample sample = {.nanoseconds = nanoseconds, .paths = paths};
    for (size_t i = 0; i < MEASURE_COUNT; i++)
        sample.covered[i] = c->totals[i].covered;
    append_sample(c, sample);
}

void coverage_note_first(coverage *c, uint32_t index, probe_event event, uint64_t paths)
{
    const probe *p = &c->probes.items[index];
    covered_function *function = &c->functions.items[p->function];
    covered_line *line = &c->lines.items[p->line];
    if (event == EVENT_RAN) {
        c->totals[MEASURE_INSTRUCTIONS].covered++;
        c->totals[MEASURE_FUNCTIONS].covered += function->instructions.covered++ == 0;
        c->totals[MEASURE_LINES].covered += !line->covered;
        line->covered = true;
    } else {
        c->totals[MEASURE_BRANCHES].covered++;
        function->branches.covered++;
    }
    take_sample(c, clock_nanoseconds() - c->origin, paths);
}

void coverage_settle(coverage *c, uint64_t nanoseconds, uint64_t paths)
{
    take_sample(c, nanoseconds, paths);
    site_table_rank(&c->sites);
}
