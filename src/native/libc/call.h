/* What most models need: their arguments and results, errno, and text as the host's own. */
#ifndef NATIVE_LIBC_CALL_H
#define NATIVE_LIBC_CALL_H

#include "native/arithmetic.h"
#include TARGET_HEADER

/* Rows of a table of models. */
#define MODEL(name, run)                                                                           \
    {                                                                                              \
        name, run, NULL                                                                            \
    }
#define REPLACEMENT(name, code)                                                                    \
    {                                                                                              \
        name, NULL, (void (*)(void))(code)                                                         \
    }
#define END_OF_MODELS                                                                              \
    {                                                                                              \
        NULL, NULL, NULL                                                                           \
    }

static inline value host_address(const void *pointer) { return constant((uintptr_t)pointer); }
static inline const options *options_of(const machine *m) { return &m->path->shared->options; }

/* An int is 32 bits wide. */
static inline value int_argument(machine *m, unsigned index)
{
    return low_bits(m, machine_argument(m, index), 32);
}

static inline void return_int(machine *m, value x) { machine_set_result(m, widened(m, x)); }

/* Two models. */
void do_nothing(machine *m);
void return_zero(machine *m);

value get_errno(machine *m);
void set_errno(machine *m, int number);
void set_errno_if(machine *m, value condition, int number);

/* For a result that the caller may decline with a null pointer. */
void store_unless_null(machine *m, value address, unsigned bytes, value x);

/* The test that a fortified function makes of the size that the compiler told it. */
void check_fortified(machine *m, value needed, value available);

/* For a model that has the host compute: gives up if the path has changed the rounding mode. */
void require_host_float_mode(machine *m);

/* The same for one that computes in this process, which must not trap. */
void require_quiet_host_floats(machine *m);

/* Counts a model's own work against the limits. */
void take_step(machine *m);
void take_steps(machine *m, uint64_t count);

/* Makes room for one more item in an array of scratch memory that holds `count`, and started as
 * NULL. Returns the array. */
void *scratch_extend(machine *m, void *items, size_t count, size_t item_size);

/* A string in scratch memory. Symbolic bytes are pinned for `reason`. */
char *pinned_text(machine *m, value string, const char *reason);

void store_bytes(machine *m, value to, const void *bytes, size_t size);

#endif
