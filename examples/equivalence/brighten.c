/* One function, built at -O0 and at -O3, where it becomes vector code. The build gives its NAME,
 * and a LIMIT that is 255 but for the slip. */
#include "routines.h"

void NAME(uint8_t *pixels, size_t count, uint8_t gain)
{
    for (size_t i = 0; i < count; i++) {
        int sum = pixels[i] + gain;
        pixels[i] = (uint8_t)(sum > LIMIT ? 255 : sum);
    }
}
