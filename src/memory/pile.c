#include "memory/pile.h"

#include "expr/lookup.h"

/* Below this, the choices cost little, and simplify as they are made. */
enum { LEAST_LOGGED_HEIGHT = 32, WIDEST_ELEMENT = 8 };

static unsigned element_size(const term_pool *pool, const layer *write)
{
    return term_width(pool, write->value.value) / 8;
}

/* The first write is the bottom of its pile, and cannot point to itself until it is pushed. */
static const layer *bottom_of(const layer *write)
{
    return write->pile_bottom ? write->pile_bottom : write;
}

static bool is_on_grid(const term_pool *pool, const split_offset *at, uint64_t size)
{
    return !at->base || (~term_at(pool, at->base)->facts.zeros & (size - 1)) == 0;
}

bool pile_holds(const term_pool *pool, const layer *write, const split_offset *at, unsigned bytes)
{
    const layer *bottom = bottom_of(write);
    return write->pile_height && bytes == element_size(pool, write) &&
           is_on_grid(pool, at, bytes) && (at->shift - bottom->at.shift) % bytes == 0 &&
           interval_holds(bottom->span, interval_touched(at->range, bytes));
}

term pile_position(term_pool *pool, const layer *write, const split_offset *at)
{
    split_offset position = {at->base, at->shift - bottom_of(write)->at.shift, EVERY_OFFSET};
    return offset_term(pool, &position);
}

/* It recurses only through the writes that were too low for a log. */
static term log_up_to(term_pool *pool, const layer *write, const layer *below)
{
    term log = TERM_FALSE;
    if (write->pile_height > 1) {
        const layer *earlier = layer_first_over(below, bottom_of(write)->span);
        log = earlier->log ? earlier->log : log_up_to(pool, earlier, earlier->before.below);
    }
    return term_log_write(pool, log, pile_position(pool, write, &write->at), write->value.value);
}

void pile_add(term_pool *pool, const contents *c, layer *write)
{
    unsigned size = element_size(pool, write);
    if (write->guard != TERM_TRUE || write->value.tag || size > WIDEST_ELEMENT ||
        size & (size - 1) || !is_on_grid(pool, &write->at, size))
        return;
    write->pile_height = 1;
    const layer *top = layer_first_over(c->below, write->span);
    if (!top || !pile_holds(pool, top, &write->at, size))
        return;
    interval array = bottom_of(top)->span;
    uint64_t present;
    if (layer_first_over(c->below, array) != top || cells_first(&c->cells, array, &present))
        return;
    write->pile_height = top->pile_height + 1;
    write->pile_bottom = bottom_of(top);
    if (write->pile_height >= LEAST_LOGGED_HEIGHT)
        write->log = log_up_to(pool, write, c->below);
}
