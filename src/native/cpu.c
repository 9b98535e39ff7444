#include "native/cpu.h"

/* Every exception masked, and rounding to nearest. */
enum { INITIAL_MXCSR = 0x1f80, INITIAL_X87_CONTROL = 0x37f };

void cpu_init(cpu *c)
{
    *c = (cpu){
        .flags = {.width = 64, .overridden = (1 << FLAG_COUNT) - 1},
        .mxcsr = INITIAL_MXCSR,
        .x87.control = INITIAL_X87_CONTROL,
    };
}

void cpu_mark(const cpu *c, term_pool *pool)
{
    for (unsigned i = 0; i < REGISTER_COUNT; i++) {
        value_mark(pool, c->registers[i]);
        value_mark(pool, c->vectors[i][0]);
        value_mark(pool, c->vectors[i][1]);
    }
    value_mark(pool, c->flags.left);
    value_mark(pool, c->flags.right);
    value_mark(pool, c->flags.result);
    for (unsigned i = 0; i < FLAG_COUNT; i++)
        value_mark(pool, c->flags.overrides[i]);
    for (unsigned i = 0; i < X87_REGISTER_COUNT; i++) {
        value_mark(pool, c->x87.registers[i].significand);
        value_mark(pool, c->x87.registers[i].exponent);
    }
}

void cpu_push_x87(cpu *c, x87_number number)
{
    x87_unit *unit = &c->x87;
    unit->top = (unit->top + X87_REGISTER_COUNT - 1) % X87_REGISTER_COUNT;
    unit->occupied |= 1 << unit->top;
    unit->registers[unit->top] = number;
}
