#include "assistant.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <symexe/explore.h>

#include "agenda.h"
#include "share.h"
#include "tally.h"

#define DEFAULT_SHARE 50.0

/* The fuzzer's own limit on memory is 2G, and it confirms a fault by running it. */
#define DEFAULT_OPTIONS "max-memory=512M confirm=off"

/* It says what it has done after so many seconds, and each time that they have doubled. */
#define FIRST_SUMMARY 10.0

/* While there is no credit, only one call in so many reads the clock. */
enum { CALLS_PER_LOOK = 32 };

struct assistant {
    sx_context *context;
    sx_target *target;
    seed_queue solved;
    seed *lent;
    bool has_complained;
    unsigned calls;
    time_share share;
    double started_at, fuzzing_since, next_summary;
    tally tally;
    agenda agenda;
};

static double seconds_of(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void keep_input(const sx_input *input, void *user)
{
    assistant *a = user;
    size_t size;
    const uint8_t *bytes = sx_input_bytes(input, &size);
    sxf_queue_push(&a->solved, sxf_seed_of_bytes(bytes, size));
    sxf_agenda_add_solved(&a->agenda, bytes, size);
}

static const char *read_share(assistant *a)
{
    const char *text = getenv("SYMEXE_SHARE");
    char *end = "";
    double percent = text && *text ? strtod(text, &end) : DEFAULT_SHARE;
    a->share = sxf_share_of(percent / 100);
    bool valid = percent >= 0 && percent <= 100 && (!*end || strcmp(end, "%") == 0);
    return valid ? NULL : "SYMEXE_SHARE takes a percentage from 0 to 100";
}

/* Returns what went wrong, or NULL. */
static const char *set_up(assistant *a)
{
    sx_context *cx = a->context = sx_context_new();
    const char *settings = getenv("SYMEXE_OPTIONS");
    sx_callbacks callbacks = {.size = sizeof callbacks, .user = a, .on_input = keep_input};
    if (!cx)
        return "out of memory";
    if (sx_error(cx) != SX_OK || sx_set_options(cx, DEFAULT_OPTIONS) != SX_OK ||
        (settings && sx_set_options(cx, settings) != SX_OK) ||
        sx_set_callbacks(cx, &callbacks) != SX_OK)
        return sx_error_message(cx);
    return read_share(a);
}

assistant *sxf_assistant_new(sx_target *target)
{
    assistant *a = calloc(1, sizeof *a);
    const char *problem = a ? set_up(a) : "out of memory";
    if (!a || problem) {
        fprintf(stderr, "symexe: %s\n", problem);
        sxf_assistant_free(a);
        return NULL;
    }
    a->target = target;
    a->started_at = a->fuzzing_since = seconds_of(CLOCK_MONOTONIC);
    a->next_summary = FIRST_SUMMARY;
    return a;
}

void sxf_assistant_free(assistant *a)
{
    if (!a)
        return;
    sxf_agenda_clear(&a->agenda);
    sxf_queue_clear(&a->solved);
    free(a->lent);
    sx_context_free(a->context);
    free(a);
}

sx_context *sxf_assistant_context(const assistant *a) { return a->context; }

void sxf_assistant_summarize(const assistant *a)
{
    fputs("symexe: ", stderr);
    sxf_tally_summarize(&a->tally, stderr);
}

static bool offer(assistant *a, const uint8_t *bytes, size_t size, seed_source as)
{
    uint64_t hash = sxf_seed_hash(bytes, size);
    if (!sxf_agenda_offer(&a->agenda, bytes, size, hash, as))
        return false;
    bool was_solved = sxf_agenda_has_mark(&a->agenda, hash, MARK_SOLVED_FOR);
    a->tally.kept += was_solved;
    sxf_share_note_entry(&a->share, was_solved, as == FRONTIER);
    return true;
}

bool sxf_assistant_offer(assistant *a, const uint8_t *bytes, size_t size)
{
    return offer(a, bytes, size, FROM_CORPUS);
}

bool sxf_assistant_offer_frontier(assistant *a, const uint8_t *bytes, size_t size)
{
    return offer(a, bytes, size, FRONTIER);
}

/* Returns the time. */
static double count_fuzzing(assistant *a)
{
    double now = seconds_of(CLOCK_MONOTONIC);
    sxf_share_note_fuzzing(&a->share, now - a->fuzzing_since);
    a->fuzzing_since = now;
    if (now - a->started_at >= a->next_summary) {
        a->next_summary = 2 * (now - a->started_at);
        sxf_assistant_summarize(a);
    }
    return now;
}

bool sxf_assistant_has_work(assistant *a)
{
    if (a->calls++ % CALLS_PER_LOOK == 0)
        count_fuzzing(a);
    return a->solved.oldest || (sxf_share_allows(&a->share) && !sxf_agenda_is_empty(&a->agenda));
}

/* Fuzzing goes on after an error, and so does solving with the next seed. */
static void recover(assistant *a)
{
    if (!a->has_complained)
        fprintf(stderr, "symexe: %s\n", sx_error_message(a->context));
    a->has_complained = true;
    sx_reset(a->context);
}

static void solve_next_seed(assistant *a, size_t most)
{
    seed *s = sxf_agenda_take(&a->agenda, a->context);
    if (!s)
        return;
    double began = count_fuzzing(a), cpu_before = seconds_of(CLOCK_PROCESS_CPUTIME_ID);
    if (sx_flip_target(a->context, a->target, s->bytes, s->size, sxf_seed_reach(s->size, most)) ==
        SX_INVALID)
        recover(a);
    const sx_report *report = sx_get_report(a->context);
    sxf_tally_add(&a->tally, report, s->size);
    sxf_agenda_give_back(&a->agenda, s, report);
    a->fuzzing_since = seconds_of(CLOCK_MONOTONIC);
    sxf_share_note_solving(&a->share, seconds_of(CLOCK_PROCESS_CPUTIME_ID) - cpu_before,
                           a->fuzzing_since - began);
}

const seed *sxf_assistant_next(assistant *a, size_t most)
{
    if (!a->solved.oldest && sxf_assistant_has_work(a))
        solve_next_seed(a, most < LONGEST_SEED ? most : LONGEST_SEED);
    do {
        free(a->lent);
        a->lent = sxf_queue_take_oldest(&a->solved);
    } while (a->lent && (a->lent->size == 0 || a->lent->size > most));
    return a->lent;
}
