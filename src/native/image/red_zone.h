/* Under AddressSanitizer, clang's symbol for a variable also covers the red zone that follows it.
 */
#ifndef NATIVE_IMAGE_RED_ZONE_H
#define NATIVE_IMAGE_RED_ZONE_H

#include <stdint.h>

/* Where the variable really ends. The range must be mapped. */
uint64_t end_before_red_zone(uint64_t start, uint64_t end);

#endif
