/* Where DWARF says that a variable is, at one instruction. */
#ifndef NATIVE_IMAGE_LOCATION_H
#define NATIVE_IMAGE_LOCATION_H

#include "native/image/debug.h"

typedef enum {
    LOCATION_UNSTATED,
    LOCATION_OFF_STACK, /* in a register or in static storage, or a computed value */
    LOCATION_IN_FRAME,
    LOCATION_ELUSIVE, /* in memory, but at no known offset from the canonical frame address */
} location_kind;

typedef struct {
    location_kind kind;
    int64_t offset;
    bool transient; /* it comes from a location list */
    bool realigned; /* the offset leaves out the gap that the function's realignment makes */
} location;

location locate_variable(module *m, debug_function *function, Dwarf_Die *variable,
                         uint64_t address);

/* For an abstract variable, or one without a location: whether it is static, external or constant.
 */
bool is_never_on_stack(Dwarf_Die *variable);

/* The register that is the function's frame base, or NO_FRAME_REGISTER. */
int frame_base_register(debug_function *function);

#endif
