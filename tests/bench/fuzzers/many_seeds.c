/* Flips 100,000 random seeds of a JSON tokenizer in one context, and prints the process's memory.
 */
#include <stdlib.h>
#include <time.h>

#include <symexe/symexe.h>

#include "../peak_memory.h"

enum { SEEDS = 100000, LONGEST = 32, MOST = 4096 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void count_input(const sx_input *input, void *count)
{
    (void)input;
    ++*(long *)count;
}

static unsigned draw(uint64_t *state, unsigned bound)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(*state >> 33) % bound;
}

int main(void)
{
    static const char alphabet[] = "{[[]]\"\"\",,:   \\u019tfn-";
    long inputs = 0;
    uint64_t random = 0;
    sx_context *cx = sx_context_new();
    sx_set_callbacks(
        cx,
        &(sx_callbacks){.size = sizeof(sx_callbacks), .user = &inputs, .on_input = count_input});
    puts("| Seeds | Inputs | CPU seconds | Peak resident MiB |\n|---|---|---|---|");
    for (int done = 1; done <= SEEDS && sx_error(cx) == SX_OK; done++) {
        uint8_t seed[LONGEST];
        size_t size = draw(&random, LONGEST + 1);
        for (size_t i = 0; i < size; i++)
            seed[i] = (uint8_t)alphabet[draw(&random, sizeof alphabet - 1)];
        sx_flip_target(cx, LLVMFuzzerTestOneInput, seed, size, MOST);
        if (done == 1000 || done == 10000 || done % 25000 == 0)
            printf("| %d | %ld | %.1f | %.1f |\n", done, inputs, (double)clock() / CLOCKS_PER_SEC,
                   (double)peak_kilobytes() / 1024);
    }
    bool failed = sx_error(cx) != SX_OK;
    if (failed)
        fprintf(stderr, "%s\n", sx_error_message(cx));
    sx_context_free(cx);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
