/* A re-creation of the probe and removal of a network card's driver; the card and the kernel are
 * invented. Unless CORRECTED is defined, three error paths each leak something: memory, a lock and
 * an interrupt line. */
#ifndef DRIVER_H
#define DRIVER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct card card;

/* Returns NULL on failure, and should then hold nothing. */
card *card_probe(void);
void card_remove(card *c);

/* What the kernel gives the driver. Allocations and requests may fail. */
void *kernel_allocate(size_t size);
void kernel_free(void *block);
bool kernel_lock_bus(void);
void kernel_unlock_bus(void);
bool kernel_request_interrupt(unsigned line);
void kernel_free_interrupt(unsigned line);
uint32_t kernel_read_register(unsigned number);
void kernel_write_register(unsigned number, uint32_t value);

#endif
