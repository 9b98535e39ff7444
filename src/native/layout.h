/* Where the engine puts what the host does not have. Linux gives processes none of these addresses:
 * executables lie below or above them, and mappings grow down from the top. */
#ifndef NATIVE_LAYOUT_H
#define NATIVE_LAYOUT_H

#include "memory/pointer.h"

#define MEGABYTE (UINT64_C(1) << 20)

/* The host's memory is one object that starts at zero. The others lie over it. */
#define HOST_END (UINT64_C(1) << 47)

/* Above it, a byte for each of the host's says how the path has written it. */
#define WRITTEN_MAP HOST_END

/* A small heap block lies in the plot with its object's number, so that its address survives code
 * that keeps only 47 or 48 bits of a pointer. */
#define FIRST_PLOT UINT64_C(0x200000000000)
#define PLOT_BYTES (4 * MEGABYTE)
#define PLOT_MARGIN (2 * MEGABYTE)
#define LARGEST_IN_PLOT MEGABYTE
#define PLOT_COUNT (UINT64_C(1) << 21)

#define STATICS_START UINT64_C(0x490000000000)
#define STATICS_BYTES (UINT64_C(1) << 32)

#define NOTES_START (STATICS_START + STATICS_BYTES / 2) /* see machine_notes() */

#define STACK_BOTTOM UINT64_C(0x4a0000000000)
#define STACK_BYTES (8 * MEGABYTE)
#define STACK_TOP (STACK_BOTTOM + STACK_BYTES)
#define STACK_GUARD_BYTES MEGABYTE

/* Addresses of code that does not exist: where a call by the engine returns to, and the models that
 * are reached by name. */
#define RETURN_TO_ENGINE UINT64_C(0x4b0000000000)
#define FIRST_STUB (RETURN_TO_ENGINE + 16)

/* No module is loaded lower, so a smaller number is an offset and not an address. */
#define LOWEST_MODULE UINT64_C(0x100000)

enum { WORD_BYTES = 8 };

static inline bool in_stack(uint64_t address) { return address - STACK_BOTTOM < STACK_BYTES; }

/* Whether the address is in the room that belongs to heap blocks and inputs. */
static inline bool among_objects(uint64_t address)
{
    return address >= FIRST_SLOT || address - FIRST_PLOT < PLOT_COUNT * PLOT_BYTES;
}

/* Whether the host could have anything there. */
static inline bool may_be_hosts(uint64_t address)
{
    return address >= NULL_REACH && address < HOST_END &&
           address - FIRST_PLOT >= FIRST_STUB + MEGABYTE - FIRST_PLOT;
}

#endif
