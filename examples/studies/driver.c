#include "driver.h"

enum { IDENTITY, CONTROL, STATUS, CAPABILITIES, EEPROM_ADDRESS, EEPROM_DATA };
enum { STOP, RESET, SELF_TEST, START };
enum { READY = 1, EEPROM_ERROR = 2, TEST_PASSED = 4 };
enum { CARD_IDENTITY = 0x5ca1ab1e, MOST_POLLS = 4, MOST_QUEUES = 4, RING_BYTES = 256 };

struct card {
    uint16_t station_address[3];
    unsigned line, queue_count;
    void *rings[MOST_QUEUES];
};

static bool run_command(uint32_t command)
{
    kernel_write_register(CONTROL, command);
    for (int poll = 0; poll < MOST_POLLS; poll++)
        if (kernel_read_register(STATUS) & READY)
            return true;
    return false;
}

static bool read_station_address(card *c)
{
    if (!kernel_lock_bus())
        return false;
    for (uint32_t word = 0; word < 3; word++) {
        kernel_write_register(EEPROM_ADDRESS, word);
        if (kernel_read_register(STATUS) & EEPROM_ERROR) {
#ifdef CORRECTED
            kernel_unlock_bus();
#endif
            return false;
        }
        c->station_address[word] = (uint16_t)kernel_read_register(EEPROM_DATA);
    }
    kernel_unlock_bus();
    bool is_multicast = c->station_address[0] & 1;
    return !is_multicast;
}

static void free_rings(card *c, unsigned count)
{
    while (count)
        kernel_free(c->rings[--count]);
}

static bool allocate_rings(card *c)
{
    for (unsigned i = 0; i < c->queue_count; i++) {
        c->rings[i] = kernel_allocate(RING_BYTES);
        if (!c->rings[i]) {
#ifdef CORRECTED
            free_rings(c, i);
#endif
            return false;
        }
    }
    return true;
}

static bool start(card *c)
{
    if (!kernel_request_interrupt(c->line))
        return false;
    if (!run_command(SELF_TEST))
        goto free_interrupt;
    if (!(kernel_read_register(STATUS) & TEST_PASSED)) {
#ifdef CORRECTED
        goto free_interrupt;
#else
        return false;
#endif
    }
    kernel_write_register(CONTROL, START);
    return true;

free_interrupt:
    kernel_free_interrupt(c->line);
    return false;
}

card *card_probe(void)
{
    if (kernel_read_register(IDENTITY) != CARD_IDENTITY || !run_command(RESET))
        return NULL;
    card *c = kernel_allocate(sizeof *c);
    if (!c)
        return NULL;
    uint32_t capabilities = kernel_read_register(CAPABILITIES);
    c->line = capabilities & 0x1f;
    c->queue_count = capabilities >> 8 & 0xff;
    if (c->queue_count == 0 || c->queue_count > MOST_QUEUES)
        goto free_card;
    if (!read_station_address(c) || !allocate_rings(c))
        goto free_card;
    if (start(c))
        return c;

    free_rings(c, c->queue_count);
free_card:
    kernel_free(c);
    return NULL;
}

void card_remove(card *c)
{
    run_command(STOP); /* a card that does not answer goes all the same */
    kernel_free_interrupt(c->line);
    free_rings(c, c->queue_count);
    kernel_free(c);
}
