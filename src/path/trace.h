/* The record of a fuzzer's seed. A path that has one puts no query to the solver: the seed answers
 * every question, and what other inputs might do there is noted, to be solved for afterwards. */
#ifndef PATH_TRACE_H
#define PATH_TRACE_H

#include "expr/tabulate.h"
#include "path/path.h"
#include "support/cpu_budget.h"

typedef enum {
    EVENT_BRANCH,
    EVENT_CHOICE, /* among many ways, as by a jump table */
    EVENT_PIN,    /* an address or a size took the seed's value */
    EVENT_GIVEN,  /* the path relies on it, but its other side is of no interest */
    EVENT_CHECK,  /* the seed passes it */
} event_kind;

/* A comparison of input with constant text, which the seed fails. */
typedef struct {
    term first_byte; /* of the input's side, or any term that depends on that byte alone */
    uint32_t length; /* of that side; 0 if only its first byte was looked at */
    uint32_t text, text_length; /* the place in the trace's `texts` */
} text_match;

typedef struct {
    term holds;     /* for the seed */
    term subject;   /* of a choice or a pin */
    term guard;     /* of a choice: the branch before it, which keeps an index inside its table */
    uint32_t match; /* its index plus one; else 0 */
    uint8_t kind;
    bool side; /* that the seed took at a branch */
    uint64_t site, caller;
    uint64_t steps;      /* that the path had taken by then */
    uint64_t other_code; /* where the other side of a jump goes; else 0 */
} trace_event;

/* At so many events the trace ends, unless `extend` returns a greater number. A zeroed one is none.
 */
typedef struct {
    size_t events;
    size_t (*extend)(void *user);
    void *user;
} trace_horizon;

typedef struct trace {
    VECTOR(trace_event) events;
    VECTOR(text_match) matches;
    VECTOR(uint8_t) texts;
    map noted;      /* each condition is recorded once */
    map true_sizes; /* by an object's address: the term that its size was pinned from */
    map lookups;    /* from a hash of a table and its index to the term of the entry; see below */
    tabulator tabulator;
    cpu_budget time;
    const char *time_option;
    uint64_t jump_targets[2]; /* of the conditional jump that is being decided, by side */
    term last_branch;         /* what held there, even if it had been recorded before */
    uint32_t next_match;      /* for the next branch, as in an event */
    trace_horizon horizon;
    bool ran_out_of_time, met_horizon;
} trace;

static inline bool trace_was_cut_short(const trace *t)
{
    return t->ran_out_of_time || t->met_horizon;
}

/* Empties it, for a path that may take `time`, which the named option has set. Its `lookups` serve
 * later seeds too, so their owner clears them when terms have been collected. */
void trace_start(trace *t, uint64_t time, const char *time_option);
void trace_free(heap *h, trace *t);

/* Each returns the seed's answer. */
bool trace_branch(path *p, term condition);
uint64_t trace_value(path *p, term x, event_kind kind);

/* `holds` is true of the seed. */
void trace_note(path *p, term holds, event_kind kind);

/* A branch on `equal`, which fails, and for which the input from `first_byte` on should be `text`.
 */
void trace_mismatch(path *p, term equal, term first_byte, size_t length, const uint8_t *text,
                    size_t text_length);

/* The next branch, on `condition`, is where one byte of the input fails to begin `text`. */
void trace_keyword(path *p, term condition, const uint8_t *text, size_t text_length);

/* Takes an event's `match`. */
uint64_t trace_hash_of_text(const trace *t, uint32_t match);

/* Ends the path if its time is up. */
void trace_watch_time(path *p);

#endif
