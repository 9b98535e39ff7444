/* A claim that no guess supports, with whatever INVARIANT is given. */
#include <stdlib.h>
#include <symexe/contract.h>

#ifndef INVARIANT
#define INVARIANT (((sum ^ folded) & 1) == 0)
#endif

int parity(const uint8_t *data, size_t size)
{
    uint32_t sum = 0;
    uint8_t folded = 0;
    for (size_t i = 0; i < size && data[i] != '\n'; i++) {
        sx_invariant(INVARIANT);
        sum += data[i];
        folded ^= data[i];
    }
    if ((sum ^ folded) & 1)
        abort();
    return 0;
}
