#include "brute_force.h"

#include <stdbool.h>
#include <string.h>

enum { VALUES = UINT8_MAX + 1 };

static struct {
    const uint8_t *limits;
    size_t counts[RISK_COUNT][VALUES];
    risk fault;
    bool has_freed;
} seen;

static void observe(risk which, uint8_t value)
{
    seen.counts[which][value]++;
    bool fails = which < RISK_TRAP ? value > seen.limits[which] : value == seen.limits[which];
    if (fails && which == RISK_FREE)
        seen.has_freed = true;
    else if (fails && seen.fault == RISK_COUNT)
        seen.fault = which;
}

risk first_fault(module *reference, const program *p, const uint8_t *input)
{
    reference->observe = observe;
    seen.limits = reference->limits;
    seen.fault = RISK_COUNT;
    seen.has_freed = false;
    p->run(input, p->size);
    return seen.fault == RISK_COUNT && seen.has_freed ? RISK_FREE : seen.fault;
}

static unsigned faults_of_all_words(module *reference, const program *p)
{
    size_t letter_count = strlen(p->letters);
    unsigned faults = 0;
    for (size_t number = 0;; number++) {
        uint8_t word[MOST_BYTES];
        size_t rest = number;
        for (size_t at = 0; at < p->size; at++, rest /= letter_count)
            word[at] = (uint8_t)p->letters[rest % letter_count];
        if (rest)
            return faults & ~(1U << RISK_COUNT);
        faults |= 1U << first_fault(reference, p, word);
    }
}

static uint8_t greatest(const size_t *counts)
{
    uint8_t value = UINT8_MAX;
    while (value && !counts[value])
        value--;
    return value;
}

static uint8_t rarest(const size_t *counts)
{
    uint8_t found = greatest(counts);
    for (unsigned value = 0; value < VALUES; value++)
        if (counts[value] && counts[value] < counts[found])
            found = (uint8_t)value;
    return found;
}

static uint8_t near_miss(const size_t *counts)
{
    uint8_t value = rarest(counts);
    for (unsigned tries = 0; counts[value] && tries < VALUES; tries++)
        value++;
    return value;
}

unsigned brute_force(module *reference, const program *p)
{
    memset(seen.counts, 0, sizeof seen.counts);
    faults_of_all_words(reference, p);
    for (risk which = 0; which < RISK_COUNT; which++) {
        const size_t *counts = seen.counts[which];
        bool is_planted = p->seed % 2 && (p->seed / 2 + which) % 4;
        if (which < RISK_TRAP)
            reference->limits[which] = greatest(counts) - (is_planted && greatest(counts));
        else
            reference->limits[which] = is_planted ? rarest(counts) : near_miss(counts);
    }
    return faults_of_all_words(reference, p);
}
