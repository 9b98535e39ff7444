/* The list through which libsymexe-checked tells the engine of a checked build's globals. */
#ifndef SUPPORT_CHECKED_UNITS_H
#define SUPPORT_CHECKED_UNITS_H

#include <stddef.h>
#include <stdint.h>

/* As gcc and clang emit it, for each global and each string literal. */
typedef struct {
    uintptr_t start, size, size_with_red_zone;
    const char *name;
    uintptr_t unused[4];
} checked_global;

/* One translation unit's. Its count becomes 0 when its module is unloaded. */
typedef struct checked_unit {
    struct checked_unit *next;
    const checked_global *globals;
    _Atomic size_t count;
} checked_unit;

/* The variable that points at the newest. */
#define CHECKED_UNITS_SYMBOL "symexe_checked_units_"

#endif
