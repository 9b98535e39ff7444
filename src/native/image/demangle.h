/* C++'s names as their source spells them. */
#ifndef NATIVE_IMAGE_DEMANGLE_H
#define NATIVE_IMAGE_DEMANGLE_H

#include "native/image/image.h"

/* Of a symbol or a type. The caller frees the result; NULL if it is not understood. */
char *demangle(const char *mangled);

/* Gives the symbol itself unless it is C++'s. It must live as long as the image, as the result
 * does. */
const char *image_demangled(image *im, const char *symbol);

#endif
