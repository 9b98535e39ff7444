#include "fake_machine.h"

#include <stdio.h>
#include <string.h>

#include "common/unit.h"
#include "native/x86_64/formulas.h"
#include "native/x86_64/instructions/rules.h"

fake_machine fake;

int fake_start(void **state)
{
    (void)state;
    processor_start();
    fake.machine.pool = &fake.pool;
    return term_pool_init(&fake.pool, &fake.heap) ? 0 : -1;
}

int fake_stop(void **state)
{
    (void)state;
    model_release(&fake.pool, fake.model);
    fake.model = NULL;
    term_pool_free(&fake.pool);
    return 0;
}

void fake_reset(void)
{
    if (term_pool_wants_sweep(&fake.pool, true))
        term_sweep(&fake.pool);
    cpu_init(&fake.cpu);
    memset(fake.memory, 0, window_bytes * sizeof *fake.memory);
    fake.variables = 0;
    fake.cautious = true;
    fake.goes_on = false;
}

value fake_variable(unsigned width, uint64_t bits)
{
    term joined = TERM_NONE;
    for (unsigned bit = 0; bit < width; bit += 8) {
        assert_true(model_set(&fake.pool, &fake.model, fake.variables, (uint8_t)(bits >> bit)));
        term byte = term_variable(&fake.pool, fake.variables++, false);
        joined = bit ? term_concat(&fake.pool, byte, joined) : byte;
    }
    return value_of(&fake.pool, term_extract(&fake.pool, joined, 0, width));
}

uint64_t fake_evaluate(value v)
{
    return is_constant(v) ? v.bits : term_evaluate(&fake.pool, v.symbolic, fake.model);
}

static void expect_width(value v, unsigned width)
{
    if (is_constant(v))
        assert_int_equal(v.bits & ~low_mask(width), 0);
    else
        assert_int_equal(term_width(&fake.pool, v.symbolic), width);
}

static void expect_unchanged(machine *m)
{
    const void *before = &fake.before, *now = cpu_of(m);
    assert_true(memcmp(before, now, sizeof(cpu)) == 0);
}

static void step_once(const uint8_t *code, size_t length)
{
    cpu *c = &fake.cpu;
    instruction decoded;
    instruction_decode(&decoded, code, length, c->pc);
    c->pc += decoded.length;
    memcpy(&fake.before, c, sizeof *c);
    fake.stored = false;
    fake.executed[decoded.rule ? decoded.rule->mnemonic : decoded.mnemonic] = true;
    decoded.execute(&fake.machine, &decoded);
    assert_true(decoded.ends_block || c->pc == fake.before.pc);
}

run_end fake_run(const void *code, size_t length)
{
    cpu *c = &fake.cpu;
    fake.pins = fake.forks = fake.bulk_transfers = fake.assumptions = 0;
    switch (setjmp(fake.on_end)) {
    case FAULTED:
        return FAULTED;
    case GAVE_UP:
        return GAVE_UP;
    default:
        c->pc = code_address();
        for (uint64_t at = 0; at < length; at = c->pc - code_address())
            step_once((const uint8_t *)code + at, length - at);
    }
    for (unsigned i = 0; i < REGISTER_COUNT; i++) {
        expect_width(c->registers[i], 64);
        for (unsigned word = 0; word < YMM_WORDS; word++)
            expect_width(c->vectors[i][word], 64);
    }
    return RAN;
}

bool machine_merge_sides(machine *m, value taken)
{
    (void)m, (void)taken;
    return false;
}

bool machine_branch(machine *m, value condition)
{
    expect_width(condition, 1);
    expect_unchanged(m);
    assert_false(fake.stored);
    fake.forks += !is_constant(condition);
    return fake_evaluate(condition);
}

bool machine_takes_jump(machine *m, value taken) { return machine_branch(m, taken); }

bool machine_may(machine *m, value condition)
{
    (void)m;
    expect_width(condition, 1);
    return (fake.cautious && !is_constant(condition)) || fake_evaluate(condition);
}

uint64_t machine_enumerate(machine *m, value x)
{
    expect_unchanged(m);
    assert_false(fake.stored);
    fake.forks += !is_constant(x);
    return fake_evaluate(x);
}

uint64_t machine_pin(machine *m, value x, const char *reason)
{
    (void)m;
    if (!is_constant(x)) {
        fake.pins++;
        snprintf(fake.message, sizeof fake.message, "%s", reason);
    }
    return fake_evaluate(x);
}

void machine_fault(machine *m, fault_kind kind, const char *message)
{
    (void)m;
    fake.fault = kind;
    snprintf(fake.message, sizeof fake.message, "%s", message);
    longjmp(fake.on_end, FAULTED);
}

void machine_check(machine *m, fault_kind kind, value fails, const char *message)
{
    expect_width(fails, 1);
    expect_unchanged(m);
    if (fake_evaluate(fails) && !fake.goes_on)
        machine_fault(m, kind, message);
}

void machine_give_up(machine *m, const char *format, ...)
{
    (void)m;
    va_list arguments;
    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it overlooks the va_start() above */
    vsnprintf(fake.message, sizeof fake.message, format, arguments);
    va_end(arguments);
    longjmp(fake.on_end, GAVE_UP);
}

code_builder machine_builder_of(machine *m, uint64_t address, const char **module)
{
    (void)m, (void)address;
    *module = "libfake.so";
    return fake.builder;
}

value machine_system_call(machine *m, value number, const value arguments[SYSTEM_CALL_ARGUMENTS])
{
    machine_give_up(m, "system call %u of %u", (unsigned)number.bits, (unsigned)arguments[3].bits);
}

value machine_outside_value(machine *m, const char *name, sx_type type)
{
    (void)m;
    (void)name;
    return fake_variable(type == SX_U64   ? 64
                         : type == SX_U32 ? 32
                                          : 16,
                         UINT64_C(0x1122334455667788));
}

void path_note_assumption(path *p, const char *assumption)
{
    (void)p;
    fake.assumptions++;
    snprintf(fake.message, sizeof fake.message, "%s", assumption);
}

value machine_address(machine *m, const memory_operand *operand, bool accessed)
{
    (void)accessed;
    value sum = constant((uint64_t)operand->displacement);
    if (operand->base != NO_REGISTER)
        sum = combine(m->pool, OP_ADD, 64, sum, cpu_of(m)->registers[operand->base]);
    if (operand->index != NO_REGISTER)
        sum = combine(m->pool, OP_ADD, 64, sum,
                      combine(m->pool, OP_MUL, 64, cpu_of(m)->registers[operand->index],
                              constant(operand->scale)));
    if (operand->narrow)
        sum = value_zext(m->pool, value_extract(m->pool, sum, 0, 32), 64);
    return combine(m->pool, OP_ADD, 64, sum, constant(operand->thread_local ? thread_base() : 0));
}

static value *bytes_at(machine *m, value address, uint64_t size)
{
    expect_width(address, 64);
    expect_unchanged(m);
    uint64_t offset = fake_evaluate(address) - window_address();
    if (size > window_bytes || offset > window_bytes - size)
        machine_fault(m, FAULT_INVALID_POINTER, "outside the window");
    return &fake.memory[offset];
}

void machine_check_access(machine *m, value address, value size, pointer_use use)
{
    (void)use;
    bytes_at(m, address, fake_evaluate(size));
}

value machine_load(machine *m, value address, unsigned bytes)
{
    assert_in_range(bytes, 1, 8);
    const value *from = bytes_at(m, address, bytes);
    value joined = from[0];
    for (unsigned i = 1; i < bytes; i++)
        joined = value_concat(m->pool, from[i], 8, joined, 8 * i);
    joined.tag = from[0].tag;
    return joined;
}

void machine_store(machine *m, value address, unsigned bytes, value x)
{
    assert_in_range(bytes, 1, 8);
    expect_width(x, 8 * bytes);
    value *to = bytes_at(m, address, bytes);
    for (unsigned i = 0; i < bytes; i++) {
        to[i] = value_extract(m->pool, x, 8 * i, 8);
        to[i].tag = x.tag;
    }
    fake.stored = true;
}

value machine_load_if(machine *m, value guard, value address, unsigned bytes)
{
    expect_width(guard, 1);
    return fake_evaluate(guard) ? machine_load(m, address, bytes) : constant(0x55);
}

void machine_store_if(machine *m, value guard, value address, unsigned bytes, value x)
{
    expect_width(guard, 1);
    if (fake_evaluate(guard))
        machine_store(m, address, bytes, x);
}

value machine_bind_pointer(machine *m, value pointer)
{
    (void)m;
    return pointer;
}

value machine_load_operand(machine *m, const memory_operand *operand, unsigned bytes)
{
    return machine_load(m, machine_address(m, operand, true), bytes);
}

void machine_store_operand(machine *m, const memory_operand *operand, unsigned bytes, value x)
{
    machine_store(m, machine_address(m, operand, true), bytes, x);
}

void machine_load_vector(machine *m, value address, value *words, unsigned count)
{
    for (uint64_t i = 0; i < count; i++)
        words[i] = machine_load(m, constant(fake_evaluate(address) + 8 * i), 8);
}

void machine_store_vector(machine *m, value address, const value *words, unsigned count)
{
    for (uint64_t i = 0; i < count; i++)
        machine_store(m, constant(fake_evaluate(address) + 8 * i), 8, words[i]);
}

void machine_copy(machine *m, value to, value from, value size)
{
    uint64_t count = fake_evaluate(size);
    const value *source = bytes_at(m, from, count);
    memmove(bytes_at(m, to, count), source, count * sizeof(value));
    fake.bulk_transfers++;
}

void machine_fill(machine *m, value to, value byte, value size)
{
    expect_width(byte, 8);
    uint64_t count = fake_evaluate(size);
    value *bytes = bytes_at(m, to, count);
    for (uint64_t i = 0; i < count; i++)
        bytes[i] = byte;
    fake.bulk_transfers++;
}

void machine_jump(machine *m, value destination)
{
    expect_width(destination, 64);
    expect_unchanged(m);
    cpu_of(m)->pc = fake_evaluate(destination);
}

void machine_call(machine *m, value destination)
{
    value top = combine(m->pool, OP_SUB, 64, cpu_of(m)->registers[RSP], constant(8));
    machine_store(m, top, 8, constant(cpu_of(m)->pc));
    machine_jump(m, destination);
    cpu_of(m)->registers[RSP] = top;
}

void machine_return(machine *m, unsigned popped_bytes)
{
    value *top = &cpu_of(m)->registers[RSP];
    machine_jump(m, machine_load(m, *top, 8));
    *top = combine(m->pool, OP_ADD, 64, *top, constant(8 + popped_bytes));
}

map *machine_code_notes(machine *m)
{
    static map notes;
    (void)m;
    return &notes;
}
