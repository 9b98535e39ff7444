#include "brute_force.h"

#include <setjmp.h>

static jmp_buf escape;
static const char *announced;

static void leave_program(const char *kind)
{
    announced = kind;
    longjmp(escape, 1);
}

static const char *run_once(const program *p, uint16_t input, uint32_t *result)
{
    announced = NULL;
    *result = 0;
    if (!setjmp(escape))
        *result = p->run(input);
    return announced;
}

static size_t count_inputs_giving(const truth *t, uint32_t result)
{
    size_t count = 0;
    for (size_t input = 0; input < INPUT_COUNT; input++)
        count += !t->faults[input] && t->results[input] == result;
    return count;
}

void brute_force(module *reference, const program *p, truth *out)
{
    reference->on_fault = leave_program;
    for (size_t input = 0; input < INPUT_COUNT; input++)
        out->faults[input] = run_once(p, (uint16_t)input, &out->results[input]);

    claim *c = &out->claim;
    size_t fewest = SIZE_MAX;
    for (unsigned i = 0; i < PROBE_COUNT; i++) {
        uint16_t input = (uint16_t)((p->seed * PROBE_COUNT + i) * 2654435761U >> 16);
        c->probe_inputs[i] = input;
        c->probe_results[i] = out->results[input];
        size_t count = count_inputs_giving(out, out->results[input]);
        if (!out->faults[input] && count < fewest) {
            fewest = count;
            c->forbidden = out->results[input];
        }
    }
    /* A true claim forbids a near miss. */
    while (p->seed % 2 == 0 && count_inputs_giving(out, c->forbidden))
        c->forbidden++;
    for (size_t input = 0; input < INPUT_COUNT; input++)
        if (!out->faults[input] && out->results[input] == c->forbidden)
            out->faults[input] = "trap";
}
