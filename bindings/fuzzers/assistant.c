#include "assistant.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <symexe/explore.h>

#define DEFAULT_SHARE 25.0
#define MOST_CREDIT 0.5 /* seconds that the solver starts with, and may save up */

/* The fuzzer's own limit on memory is 2G, and it confirms a fault by running it. */
#define DEFAULT_OPTIONS "max-memory=512M confirm=off"

enum { REMEMBERED_SEEDS = 1 << 17 };

/* Where seeds come from. A fuzzer keeps no input that only goes one round further
 * in a loop, so solved inputs are followed up here whether it keeps them or not. */
enum { FROM_CORPUS, FROM_SOLVER, POSTPONED, SOURCE_COUNT };

typedef enum { MARK_QUEUED, MARK_SOLVED } mark;

struct assistant {
    sx_context *context;
    sx_target *target;
    seed_queue sources[SOURCE_COUNT], solved;
    unsigned turn;
    seed *lent;
    bool has_complained;
    double share, credit, credited_at;
    uint64_t marks[REMEMBERED_SEEDS]; /* a newer mark may take an older one's place */
};

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static uint64_t mark_of(const uint8_t *bytes, size_t size, mark kind)
{
    return sxf_seed_hash(bytes, size) + kind;
}

static uint64_t *place_of(assistant *a, uint64_t key) { return &a->marks[key % REMEMBERED_SEEDS]; }

static void keep_input(const sx_input *input, void *user)
{
    assistant *a = user;
    size_t size;
    const uint8_t *bytes = sx_input_bytes(input, &size);
    sxf_queue_push(&a->solved, sxf_seed_of_bytes(bytes, size));
    sxf_queue_push(&a->sources[FROM_SOLVER], sxf_seed_of_bytes(bytes, size));
}

static const char *read_share(assistant *a)
{
    const char *text = getenv("SYMEXE_SHARE");
    char *end = "";
    double percent = text && *text ? strtod(text, &end) : DEFAULT_SHARE;
    a->share = percent / 100;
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
    a->credit = a->share > 0 ? MOST_CREDIT : 0;
    a->credited_at = seconds_now();
    return a;
}

void sxf_assistant_free(assistant *a)
{
    if (!a)
        return;
    for (size_t i = 0; i < SOURCE_COUNT; i++)
        sxf_queue_clear(&a->sources[i]);
    sxf_queue_clear(&a->solved);
    free(a->lent);
    sx_context_free(a->context);
    free(a);
}

void sxf_assistant_offer(assistant *a, const uint8_t *bytes, size_t size)
{
    if (size > LONGEST_SEED)
        return;
    uint64_t key = mark_of(bytes, size, MARK_QUEUED);
    if (*place_of(a, key) != key &&
        sxf_queue_push(&a->sources[FROM_CORPUS], sxf_seed_of_bytes(bytes, size)))
        *place_of(a, key) = key;
}

/* All time that passes earns its share, and solving spends it. */
static void settle_credit(assistant *a, bool was_solving)
{
    double now = seconds_now();
    a->credit += (now - a->credited_at) * (a->share - was_solving);
    a->credited_at = now;
    if (a->credit > MOST_CREDIT)
        a->credit = MOST_CREDIT;
}

static bool may_solve(assistant *a)
{
    bool waiting = false;
    for (size_t i = 0; i < SOURCE_COUNT; i++)
        waiting |= a->sources[i].oldest != NULL;
    if (waiting)
        settle_credit(a, false);
    return waiting && a->credit > 0;
}

bool sxf_assistant_has_work(assistant *a) { return a->solved.oldest || may_solve(a); }

/* The corpus's newest entries are its frontier. Seeds that were postponed are the slow ones, and
 * wait until no other does. */
static seed *choose_seed(assistant *a)
{
    seed *s = a->turn++ % 2 ? sxf_queue_take_oldest(&a->sources[FROM_SOLVER]) : NULL;
    if (!s)
        s = sxf_queue_take_newest(&a->sources[FROM_CORPUS]);
    for (size_t i = FROM_SOLVER; !s && i < SOURCE_COUNT; i++)
        s = sxf_queue_take_oldest(&a->sources[i]);
    return s;
}

/* Fuzzing goes on after an error, and so does solving with the next seed. */
static void recover(assistant *a)
{
    if (!a->has_complained)
        fprintf(stderr, "symexe: %s\n", sx_error_message(a->context));
    a->has_complained = true;
    sx_reset(a->context);
}

/* Takes the seed over. */
static void solve(assistant *a, seed *s, size_t most)
{
    uint64_t key = mark_of(s->bytes, s->size, MARK_SOLVED);
    bool is_due = s->attempts++ > 0 || *place_of(a, key) != key;
    *place_of(a, key) = key;
    if (is_due && sx_flip_target(a->context, a->target, s->bytes, s->size,
                                 sxf_seed_reach(s->size, most)) == SX_INVALID)
        recover(a);
    if (is_due && s->attempts < MOST_ATTEMPTS && sxf_seed_was_postponed(sx_get_report(a->context)))
        sxf_queue_push(&a->sources[POSTPONED], s);
    else
        free(s);
    settle_credit(a, true);
}

const seed *sxf_assistant_next(assistant *a, size_t most)
{
    if (!a->solved.oldest && may_solve(a))
        solve(a, choose_seed(a), most < LONGEST_SEED ? most : LONGEST_SEED);
    do {
        free(a->lent);
        a->lent = sxf_queue_take_oldest(&a->solved);
    } while (a->lent && (a->lent->size == 0 || a->lent->size > most));
    return a->lent;
}
