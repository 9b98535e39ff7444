/* The tables in which AddressSanitizer's instrumentation describes variables, with no DWARF. */
#ifndef NATIVE_IMAGE_SANITIZERS_H
#define NATIVE_IMAGE_SANITIZERS_H

#include "native/image/image.h"

bool image_has_checked_runtime(image *im);

/* The global or string literal of a checked build that holds `address`, or whose red zone does. */
bool image_checked_global(image *im, uint64_t address, image_global *out);

typedef struct {
    size_t count;
    image_local locals[]; /* by offset, which counts from the lowest red zone */
} sanitized_frame;

/* The frame that the text at `description` describes. It lives as long as the image. NULL if there
 * is no such text, or when memory runs out. */
const sanitized_frame *image_sanitized_frame(image *im, uint64_t description);

#endif
