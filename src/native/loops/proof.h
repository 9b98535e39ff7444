/* What an attempt to prove loops keeps, for the files of this folder. Some of it is learned, and
 * outlasts starting over; the rest is marked "explored". */
#ifndef NATIVE_LOOPS_PROOF_H
#define NATIVE_LOOPS_PROOF_H

#include "expr/variables.h"
#include "memory/differences.h"
#include "native/loops/flow_graph.h"
#include "native/loops/loops.h"

enum { MOST_STEERING = 48, MOST_FORGOTTEN = 64, MOST_EXACT_VALUES = 12, MOST_THRESHOLDS = 24 };

/* How far a path has come with its arrival, for a child that forks off on the way. */
enum { BETWEEN_HEADS, MAY_BE_AT_A_HEAD, AT_AN_INVARIANT, SPLITTING, LEAVING };

/* Up to eight bytes of memory or, for NO_OBJECT, the low bytes of the word at `offset` / 8. */
typedef struct {
    object_id object;
    uint8_t bytes;
    uint64_t offset;
} location;

/* A location that differs from round to round, and that some question has been about. */
typedef struct {
    location at;
    bool is_general; /* under induction: it stands for any value that the invariants allow */
    uint32_t first_variable; /* of those that then stand for its bytes */
    uint8_t seen_count;      /* until then, the values that it has had */
    uint64_t seen[MOST_EXACT_VALUES];
} steering_value;

typedef struct {
    uint64_t value;
    uint8_t distance; /* in heads, from the comparison that it comes from */
} threshold;

/* How a range grows when an arrival lies outside it. */
typedef enum {
    TO_THRESHOLDS,
    RIGID,   /* it does not, but is given up */
    BALANCE, /* of two things that move together: as far as an entry needs, or else far one way */
} growth;

/* A term over a head's variables, whose range may be an invariant. */
typedef struct {
    term of;
    growth grows;
    uint64_t stride;  /* if not 0, what is rigid is its remainder by this */
    bool is_compared; /* by the code, whose two sides are equal at the second threshold */
    uint8_t threshold_count;
    threshold thresholds[MOST_THRESHOLDS];
} measure_of_state;

typedef struct {
    object_id object;
    interval bytes;
    bool is_input; /* it was chosen for this template, and is not learned */
} forgotten_span;

/* See arrays.h. */
typedef struct {
    object_id object;
    interval bytes;
    uint64_t
        caller; /* of the frame that it is in, since other frames come to have those addresses */
    bool has_pointers;
} indexed_array;

/* One loop's head, for the paths that have the same frames and objects there. */
typedef struct {
    uint32_t index, site;
    VECTOR(steering_value) steering;
    VECTOR(measure_of_state) measures;
    VECTOR(forgotten_span) forgotten;
    map left_to_arrays; /* bytes that were asked about, and may be forgotten rather than steer */
    /* Explored. */
    bool has_template;
    uint32_t revision; /* of the template: it counts how often that became more general */
    engine_state state;
    progress progress;
    map ignored; /* by location_key() of each byte, or of a whole word of the processor's */
} loop_head;

/* A head in the flow graph. */
typedef struct {
    bool is_cut;
    bool is_inner;        /* it has run within a round of another */
    uint64_t idle_rounds; /* in which no path forked */
    VECTOR(uint32_t) heads;
} loop_site;

/* A byte that is taken not to steer anything. It is a variable that no question may be about. */
typedef struct {
    uint32_t head;
    location at;
    location loaded_as; /* the narrowest load that it has been part of, if any */
} ignored_byte;

/* Holds for the values from `least` upwards, perhaps past zero, to `most`. */
typedef struct {
    term measure;
    uint64_t least, most;
    growth grows;
    uint8_t exact_growths;
} invariant;

/* A general state, which one path and its children explore up to the next heads. */
typedef struct {
    uint32_t head, head_revision;
    uint32_t revision;    /* it counts how often the state became more general */
    uint32_t first_value; /* its key: one entry of `values` for each steering value */
    uint32_t next;        /* with the same hash */
    uint32_t variables;   /* those of its constraints and invariants are below this */
    uint32_t entry_count; /* of its constraints, the oldest that were there before the loop */
    constraints *constraints;
    model *model; /* of those, under induction */
    VECTOR(invariant) invariants;
} general_state;

/* A path from one general state to the next. */
typedef struct {
    uint32_t from, revision, to;
    /* Under induction, how it arrived. */
    uint32_t first_value;
    constraints *constraints;
    model *model;
    /* While termination.c works: the part of it that may still be taken for ever. */
    term only_if;
    unsigned narrowings;
} transition;

/* The head and the steering value that one of the abstraction's variables belongs to. */
typedef struct {
    uint32_t head, first_variable;
    uint8_t bytes;
} variable_owner;

/* What induction tries, one after the other. */
typedef enum {
    FORGETTING_INPUT,      /* reading it anywhere then costs the solver nothing */
    FORGETTING_FREE_INPUT, /* the bytes that constraints are about are kept */
    KEEPING_INPUT,
    TELLING_VALUES_APART, /* a steering value with few, such as a machine's state, stays exact */
} precision;

typedef struct {
    abstraction abstraction;
    workspace *shared;
    precision precision;   /* under induction */
    bool keeps_last_round; /* under pruning: its constraints are part of the state */
    bool has_learned;      /* since it started over */
    bool has_forgotten_input, has_forgotten_constrained_input;
    flow_graph flow;
    VECTOR(loop_site) sites;
    VECTOR(loop_head *) heads;
    variable_owner owners[ABSTRACTION_VARIABLES];
    uint32_t variables_used;
    VECTOR(indexed_array) arrays;
    /* Explored. */
    VECTOR(ignored_byte) ignored;
    VECTOR(general_state) states; /* from 1 */
    VECTOR(value) values;
    map state_indexes, comparisons_seen;
    VECTOR(transition) transitions;
    VECTOR(uint32_t) rounds; /* of a loop that is not cut, by all the paths from one entry */
    /* Working space. */
    uint32_t first_passing; /* the running path has made the variables from here on in this round */
    memory_differences differences;
    variable_list variables;
} loop_proof;

static inline loop_proof *proof_of(const executor *ex)
{
    return (loop_proof *)executor_path(ex)->abstract.of;
}

static inline heap *proof_heap(const loop_proof *proof) { return &proof->shared->heap; }
static inline term_pool *proof_pool(const loop_proof *proof) { return &proof->shared->pool; }

static inline uint64_t location_key(object_id object, uint64_t offset)
{
    return hash_word(offset) + object;
}

static inline interval location_bytes(location at)
{
    return interval_of_bytes(at.offset, at.bytes);
}

static inline term join_bytes_from(term_pool *pool, uint32_t first, unsigned bytes, bool unwritten)
{
    term joined = term_variable(pool, first, unwritten);
    for (unsigned i = 1; i < bytes; i++)
        joined = term_concat(pool, term_variable(pool, first + i, unwritten), joined);
    return joined;
}

static inline term general_term(const loop_proof *proof, const steering_value *s)
{
    return join_bytes_from(proof_pool(proof), s->first_variable, s->at.bytes, false);
}

static inline term are_equal(const loop_proof *proof, const steering_value *a,
                             const steering_value *b)
{
    term_pool *pool = proof_pool(proof);
    return term_eq(pool, term_zext(pool, general_term(proof, a), 64),
                   term_zext(pool, general_term(proof, b), 64));
}

/* For what has been learned that the states so far do not reflect. Ends the path. */
static inline void proof_start_over(loop_proof *proof, path *p)
{
    proof->has_learned = proof->abstraction.must_start_over = true;
    p->alive = false;
}

/* For what the attempt has no room for. Ends the path. */
static inline void proof_give_up(loop_proof *proof, path *p)
{
    proof->abstraction.has_gap = true;
    p->alive = false;
}

#endif
