/* A corpus for the page to add to, which counts the inputs that pass the harness's first gate. */
#include <symexe/symexe.h>

#include "harness.c"

static int passed;

static void add_to_corpus(const sx_input *input, void *user)
{
    passed += (uint32_t)sx_input_value(input, "data") * 2654435761u == 0xc0ffee11;
}

int main(void)
{
    sx_context *cx = sx_context_new();
    const uint8_t seed[9] = {0};
    size_t size = sizeof seed;
    // SNIPPET
    return passed != 1;
}
