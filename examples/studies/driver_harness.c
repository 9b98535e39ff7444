/* A kernel in which every request may fail and every register may hold anything. Whatever happens,
 * the driver must give back all that it took. The bound is how often the card is plugged in. */
#include <assert.h>
#include <stdlib.h>

#include "driver.h"
#include "study.h"

static unsigned blocks_held;
static bool lock_held;
static uint32_t lines_held;

void *kernel_allocate(size_t size)
{
    void *block = sx_any_bool("allocation_fails") ? NULL : malloc(size);
    blocks_held += block != NULL;
    return block;
}

void kernel_free(void *block)
{
    blocks_held--;
    free(block);
}

bool kernel_lock_bus(void)
{
    assert(!lock_held);
    lock_held = !sx_any_bool("lock_fails");
    return lock_held;
}

void kernel_unlock_bus(void)
{
    assert(lock_held);
    lock_held = false;
}

bool kernel_request_interrupt(unsigned line)
{
    if (sx_any_bool("interrupt_fails"))
        return false;
    lines_held |= 1U << line;
    return true;
}

void kernel_free_interrupt(unsigned line)
{
    assert(lines_held & 1U << line);
    lines_held &= ~(1U << line);
}

uint32_t kernel_read_register(unsigned number)
{
    (void)number;
    return sx_any_u32("register");
}

void kernel_write_register(unsigned number, uint32_t value) { (void)number, (void)value; }

static void nothing_leaks(void *bound)
{
    for (size_t round = 0; round < *(size_t *)bound; round++) {
        card *c = card_probe();
        if (c)
            card_remove(c);
        assert(blocks_held == 0);
        assert(!lock_held);
        assert(lines_held == 0);
    }
}

const study this_study = {.property = nothing_leaks, .bound = 1, .options = "check.leak=fault"};
