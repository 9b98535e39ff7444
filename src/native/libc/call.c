#include "native/libc/call.h"

#include <errno.h>
#include <string.h>

void do_nothing(machine *m) { (void)m; }

void return_zero(machine *m) { machine_set_result(m, constant(0)); }

/* The emulated thread has the host thread's addresses. */
value get_errno(machine *m) { return machine_load(m, host_address(&errno), sizeof(int)); }

void set_errno(machine *m, int number) { set_errno_if(m, constant(true), number); }

void set_errno_if(machine *m, value condition, int number)
{
    if (is_false(condition))
        return;
    value next = value_ite(m->pool, 32, condition, constant((uint32_t)number), get_errno(m));
    machine_store(m, host_address(&errno), sizeof(int), next);
}

void store_unless_null(machine *m, value address, unsigned bytes, value x)
{
    if (!machine_branch(m, is_zero(m, address)))
        machine_store(m, address, bytes, x);
}

void check_fortified(machine *m, value needed, value available)
{
    machine_check(m, FAULT_OUT_OF_BOUNDS_WRITE, below(m, available, needed),
                  "_FORTIFY_SOURCE detected a buffer overflow");
}

void require_host_float_mode(machine *m)
{
    if (!cpu_has_host_float_mode(cpu_of(m)))
        machine_give_up(m, "%s is modelled only in the rounding mode that the run started with",
                        machine_model_name(m));
}

void require_quiet_host_floats(machine *m)
{
    require_host_float_mode(m);
    if (cpu_has_float_traps(cpu_of(m)))
        machine_give_up(m, "%s is not modelled while a floating-point exception is unmasked",
                        machine_model_name(m));
}

void take_step(machine *m) { take_steps(m, 1); }

void take_steps(machine *m, uint64_t count)
{
    if (!path_take_steps(m->path, count))
        machine_give_up(m, "a limit was reached");
}

void *scratch_extend(machine *m, void *items, size_t count, size_t item_size)
{
    enum { FIRST_CAPACITY = 8 };
    if (count == 0)
        return machine_scratch(m, FIRST_CAPACITY * item_size);
    bool full = count >= FIRST_CAPACITY && (count & (count - 1)) == 0;
    return full ? memcpy(machine_scratch(m, 2 * count * item_size), items, count * item_size)
                : items;
}

char *pinned_text(machine *m, value string, const char *reason)
{
    char *text = NULL;
    for (size_t i = 0;; i++) {
        take_step(m);
        text = scratch_extend(m, text, i, 1);
        text[i] = (char)machine_pin(m, machine_load(m, plus(m, string, i), 1), reason);
        if (!text[i])
            return text;
    }
}

void store_bytes(machine *m, value to, const void *bytes, size_t size)
{
    machine_check_access(m, to, constant(size), USE_WRITE);
    for (size_t i = 0; i < size; i++)
        machine_store(m, plus(m, to, i), 1, constant(((const uint8_t *)bytes)[i]));
}
