/* Montgomery's reduction gives t / R modulo a prime, for R = 2^32, with no division. */
#include <stdlib.h>

#include <symexe/symexe.h>

#include "claims.h"

#define PRIME UINT64_C(998244353)
#define MINUS_INVERSE UINT32_C(998244351) /* of the prime, modulo R */

/* For t < PRIME * R. The slip leaves the prime itself unreduced. */
static uint64_t reduce(uint64_t t, bool slip)
{
    uint32_t multiple = (uint32_t)t * MINUS_INVERSE;
    uint64_t quotient = (t + multiple * PRIME) >> 32;
    return quotient >= PRIME + slip ? quotient - PRIME : quotient;
}

void montgomery_reduction_divides_by_r(void *slip)
{
    uint64_t t = sx_any_u64("t");
    if (t >= PRIME << 32)
        return;
    uint64_t reduced = reduce(t, *(const bool *)slip);
    if (reduced >= PRIME || (reduced << 32) % PRIME != t % PRIME)
        abort();
}
