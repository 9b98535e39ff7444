/* For each byte, a set that holds every value it can take on the path; and for each condition on
 * one byte, the values that satisfy it. */
#ifndef SOLVER_KNOWN_DOMAINS_H
#define SOLVER_KNOWN_DOMAINS_H

#include "solver/base/lanes.h"
#include "solver/base/view.h"

enum { BYTE_VALUES = 256, BYTE_SET_WORDS = BYTE_VALUES / 64 };

typedef struct {
    uint64_t words[BYTE_SET_WORDS];
} byte_set;

static inline bool byte_set_has(const byte_set *set, unsigned value)
{
    return set->words[value / 64] >> value % 64 & 1;
}

static inline unsigned byte_set_count(const byte_set *set)
{
    unsigned count = 0;
    for (unsigned word = 0; word < BYTE_SET_WORDS; word++)
        count += set->words[word] ? (unsigned)__builtin_popcountll(set->words[word]) : 0;
    return count;
}

/* One word of the set of the values below `limit`. */
static inline uint64_t byte_set_word_below(unsigned word, uint64_t limit)
{
    uint64_t first = (uint64_t)word * 64;
    return limit > first ? low_mask((unsigned)(limit - first)) : 0;
}

/* The least member from `value` up, or BYTE_VALUES. */
unsigned byte_set_next(const byte_set *set, unsigned value);

/* Lists one member for each value that the `used` bits have in the set. Returns their number. */
unsigned byte_set_representatives(const byte_set *set, unsigned used, uint8_t values[BYTE_VALUES]);

/* Keeps the members that have these bits clear and these set. */
void byte_set_keep_bits(byte_set *set, uint64_t zeros, uint64_t ones);

typedef struct {
    view *view;
    column sets;   /* by variable, in the view */
    column solved; /* by atom: the position in `solutions`, plus one */
    VECTOR(byte_set) solutions;
    cone cone;
    lanes lanes;
} domains;

byte_set domain_of(const domains *d, uint32_t variable);
term_facts domain_facts(const domains *d, uint32_t variable);

/* The values in its variable's domain that satisfy a literal. Returns false if it has not exactly
 * one variable, or is too large to try them all. */
bool domain_where(domains *d, literal l, byte_set *values);

/* Takes in a conjunct; returns false as domain_where() does. */
bool domains_learn(domains *d, literal l);
void domain_narrow(domains *d, uint32_t variable, const term_facts *facts);

void domains_free(heap *h, domains *d);

#endif
