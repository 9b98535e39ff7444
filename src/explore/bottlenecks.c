#include "explore/bottlenecks.h"

#include <inttypes.h>
#include <string.h>

#include "path/costs.h"
#include "support/text.h"

enum { TIME, MEMORY, PATHS, STEPS, DEPTH, QUERY, LIMIT_COUNT };
enum { MOST_LISTED = 3 };

#define NOTABLE_SHARE 0.2

/* A gap names the option to change, and gaps come from workers and earlier runs too. */
static const char *const limit_names[LIMIT_COUNT] = {"max-time",  "max-memory", "max-paths",
                                                     "max-steps", "max-depth",  "solver.timeout"};

typedef struct {
    const options *options;
    bool met[LIMIT_COUNT];
    bool stopped; /* the whole run was ended */
    effort total;
} run_ending;

static run_ending ending_of(sx_context *cx)
{
    const sx_report *report = findings_report(cx->shared.findings, 0);
    run_ending e = {.options = &cx->shared.options};
    for (size_t i = 0; i < report->gap_count; i++)
        for (size_t limit = 0; limit < LIMIT_COUNT; limit++)
            e.met[limit] |= strstr(report->gaps[i], limit_names[limit]) != NULL;
    e.stopped = e.met[TIME] || e.met[MEMORY] || e.met[PATHS];
    return e;
}

bool has_met_limit(sx_context *cx)
{
    run_ending e = ending_of(cx);
    return e.stopped || e.met[STEPS] || e.met[DEPTH] || e.met[QUERY];
}

static double portion(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

/* Forks are what uses up paths and memory. They count for time too, unless slow queries took it. */
static double blame_of(const run_ending *e, const hot_spot *s, double solving)
{
    double time = portion(s->effort.nanoseconds, e->total.nanoseconds);
    double forks = portion(s->effort.forks, e->total.forks);
    double share = !e->stopped                       ? 0
                   : e->met[PATHS] && e->total.forks ? forks
                   : forks * (1 - solving) > time    ? forks * (1 - solving)
                                                     : time;
    return s->effort.cuts ? 1 + share : share;
}

static void write_cost(writer *w, const run_ending *e, const hot_spot *s)
{
    const effort *spent = &s->effort;
    const char *plural = spent->cuts == 1 ? "" : "s";
    double percent = 100 * portion(spent->nanoseconds, e->total.nanoseconds);
    if (spent->cuts && s->kind == SPOT_EXPRESSION)
        write_format(w, "the solver gave up on it %" PRIu64 " time%s", spent->cuts, plural);
    else if (spent->cuts)
        write_format(w, "%" PRIu64 " path%s met the limit there", spent->cuts, plural);
    else if (s->kind == SPOT_EXPRESSION)
        write_format(w, "the solver spent %.0f%% of the time on it", percent);
    else if (spent->forks && e->met[PATHS])
        write_format(w, "it made %.0f%% of the forks", 100 * portion(spent->forks, e->total.forks));
    else if (spent->forks)
        write_format(w, "it made %.0f%% of the forks, and took %.0f%% of the time",
                     100 * portion(spent->forks, e->total.forks), percent);
    else
        write_format(w, "it took %.0f%% of the time", percent);
}

static void write_advice(writer *w, const run_ending *e, const hot_spot *s)
{
    const char *assume = s->is_compiled ? "sx_given()" : "sx_assume()";
    bool is_query = s->kind == SPOT_EXPRESSION;
    if (is_query)
        write_format(w, "narrower operands, by %s or a smaller size", assume);
    else
        write_format(w, "a smaller size, or a bound from %s", assume);
    if (s->kind == SPOT_LOOP)
        write_text(w, "; sx_invariant() in the loop");
    if (s->is_compiled && s->place.function)
        write_format(w, "; a contract for %.100s, or for what it calls", s->place.function);
    if (!s->is_compiled && !s->place.file && !s->place.address)
        write_text(w, "; sx_path_set_site(), to learn the place");
    if (e->met[TIME] && s->effort.forks && e->options->jobs <= 1)
        write_text(w, "; jobs, for more cores");
    const char *before = "; or a larger ";
    for (size_t limit = 0; limit < LIMIT_COUNT; limit++) {
        bool applies = limit <= PATHS || (s->effort.cuts && is_query == (limit == QUERY));
        if (e->met[limit] && applies) {
            write_format(w, "%s%s", before, limit_names[limit]);
            before = " and ";
        }
    }
}

static void report_spot(findings *f, const run_ending *e, const hot_spot *s)
{
    static const char *const kinds[SPOT_KINDS] = {"loop", "expression", "code"};
    char message[MESSAGE_BYTES], advice[MESSAGE_BYTES];
    writer w = writer_to_buffer(message, sizeof message);
    write_cost(&w, e, s);
    w = writer_to_buffer(advice, sizeof advice);
    write_advice(&w, e, s);
    findings_add_bottleneck(f, &(sx_bottleneck){kinds[s->kind], &s->place, message, advice});
}

void report_bottlenecks(sx_context *cx)
{
    workspace *w = &cx->shared;
    findings_clear_bottlenecks(w->findings);
    if (findings_report(w->findings, 0)->verdict != SX_UNKNOWN || !has_met_limit(cx))
        return;
    find_hot_spots(w);
    run_ending e = ending_of(cx);
    hot_spot *spots = w->profile.spots.items;
    size_t count = w->profile.spots.count;
    uint64_t in_queries = 0;
    for (size_t i = 0; i < count; i++) {
        effort_add(&e.total, spots[i].effort);
        in_queries += spots[i].kind == SPOT_EXPRESSION ? spots[i].effort.nanoseconds : 0;
    }
    double solving = portion(in_queries, e.total.nanoseconds);
    for (size_t listed = 0; listed < count && listed < MOST_LISTED; listed++) {
        for (size_t i = listed + 1; i < count; i++) {
            if (blame_of(&e, &spots[i], solving) > blame_of(&e, &spots[listed], solving)) {
                hot_spot worse = spots[i];
                spots[i] = spots[listed];
                spots[listed] = worse;
            }
        }
        if (blame_of(&e, &spots[listed], solving) <= (listed ? NOTABLE_SHARE : 0))
            return;
        report_spot(w->findings, &e, &spots[listed]);
    }
}
