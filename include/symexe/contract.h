/* What plain C can say about its own pointers and functions: see docs/contracts.md. Since 1.1. */
#ifndef SYMEXE_CONTRACT_H
#define SYMEXE_CONTRACT_H

#include <symexe/native.h>
#include <symexe/property.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Whether an access of `size` bytes would be free of faults, by the bounds that the engine has for
 * the pointer. They record no fault, and a size of zero suits any pointer. A real call knows no
 * bounds, and refuses only the null pointer. */
bool sx_can_read(const volatile void *pointer, size_t size);
bool sx_can_write(const volatile void *pointer, size_t size);

/* Whether two pointers were derived from one block or variable. A real call refuses only the null
 * pointer. */
bool sx_same_object(const volatile void *a, const volatile void *b);

/* Whether two ranges have a byte in common. This one is exact in a real call too. */
bool sx_overlap(const volatile void *a, size_t a_size, const volatile void *b, size_t b_size);

/* Everything below is private. */

/* gcc would take them to read memory that has not been written yet. */
#if defined(__GNUC__) && __GNUC__ >= 11 && !defined(__clang__)
#define SX_UNREAD_(index) __attribute__((access(none, index)))
SX_UNREAD_(1) __typeof__(sx_can_read) sx_can_read, sx_can_write;
SX_UNREAD_(1) SX_UNREAD_(2) __typeof__(sx_same_object) sx_same_object;
SX_UNREAD_(1) SX_UNREAD_(3) __typeof__(sx_overlap) sx_overlap;
#endif

#ifdef __cplusplus
}
#endif

#endif
