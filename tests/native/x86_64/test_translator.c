/* Generated code against the interpreter: random blocks, from random states with pointers of every
 * kind, must leave the same registers, flags, memory, tags and report. */
#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for MAP_ANONYMOUS and syscall()   \
                         */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <symexe/symexe.h>

#include "common/unit.h"
#include "explore/context.h"
#include "explore/run.h"
#include "forms.h"
#include "native/executor/space.h"
#include "native/libc/models.h"
#include "native/machine/engine.h"
#include "path/inputs.h"

enum { PROGRAMS = 4000, MOST_INSTRUCTIONS = 7, AREA_BYTES = 96, MIDDLE = 32, FRAME_BYTES = 320 };

/* The registers that start as pointers, and as small numbers. Most addresses are made of those. */
#define POINTERS (1U << RBX | 1U << RBP | 1U << RSI | 1U << RDI | 1U << R12 | 1U << R13)
#define INDEXES (1U << RCX | 1U << R9 | 1U << R14)

static bool refuses_executable_memory;
static unsigned refusals;

/* Takes the place of the C library's. */
int mprotect(void *start, size_t size, int permissions)
{
    if (!refuses_executable_memory || !(permissions & PROT_EXEC))
        return (int)syscall(SYS_mprotect, start, size, permissions);
    refusals++;
    errno = EACCES;
    return -1;
}

/* ---- Programs ---- */

static uint8_t *code; /* a page, followed by one of data */
static uint8_t global[AREA_BYTES] __attribute__((aligned(32)));

static bool is_among(ZydisRegister name, unsigned wanted)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15 &&
           wanted >> (whole - ZYDIS_REGISTER_RAX) & 1;
}

/* Gives it a short displacement, and says whether it is likely to run without a fault. */
static bool aim(instance *i, const uint8_t *at, uint64_t *random)
{
    uint64_t noise = random_next(random), distance = noise & 3 ? noise & 16 : noise % 48 - 8;
    const ZydisDecodedOperand *end = i->operands + i->decoded.operand_count_visible;
    for (const ZydisDecodedOperand *x = i->operands; x < end; x++) {
        if (x->type == ZYDIS_OPERAND_TYPE_REGISTER && is_among(x->reg.value, 1U << RSP))
            return false;
        if (x->type != ZYDIS_OPERAND_TYPE_MEMORY)
            continue;
        ZydisDecodedOperandMem place = x->mem;
        if (place.base == ZYDIS_REGISTER_RIP)
            distance += (uint64_t)(code + HOST_PAGE_BYTES + MIDDLE - at - i->decoded.length);
        instance_patch(i, i->decoded.raw.disp.offset, i->decoded.raw.disp.size, distance);
        bool is_swapped = place.scale == 1 && is_among(place.index, POINTERS);
        return i->decoded.mnemonic == ZYDIS_MNEMONIC_LEA ||
               (place.segment != ZYDIS_REGISTER_FS && i->decoded.address_width == 64 &&
                (place.base == ZYDIS_REGISTER_RIP ||
                 is_among(place.base, is_swapped ? INDEXES : POINTERS | 1U << RSP)) &&
                (!place.index || is_swapped || is_among(place.index, INDEXES)));
    }
    return true;
}

static const form *random_form(uint64_t *random)
{
    static const instruction_rule *const tables[] = {
        move_instructions,        move_instructions,           move_instructions,
        arithmetic_instructions,  arithmetic_instructions,     arithmetic_instructions,
        shift_instructions,       multiply_instructions,       bit_instructions,
        vector_move_instructions, vector_shuffle_instructions, vector_arithmetic_instructions};
    static form forms[COUNT_OF(tables)][2048];
    static size_t counts[COUNT_OF(tables)];
    size_t which = random_next(random) % COUNT_OF(tables);
    if (!counts[which]) {
        const form *found;
        counts[which] = forms_of(tables[which], &found);
        assert_true(counts[which] <= COUNT_OF(forms[which]));
        memcpy(forms[which], found, counts[which] * sizeof *found);
    }
    return &forms[which][random_next(random) % counts[which]];
}

/* Instructions that random forms would seldom or never give. */
static uint8_t *add_idiom(uint8_t *at, uint64_t noise)
{
    static const char *const idioms[] = {
        "\x48\x83\xec\x18",     /* sub $24, %rsp */
        "\x48\x83\xc4\x08",     /* add $8, %rsp */
        "\x48\x8d\x7c\x24\x20", /* lea 32(%rsp), %rdi */
        "\x48\x89\xe6",         /* mov %rsp, %rsi */
        "\x48\x29\xf7",         /* sub %rsi, %rdi */
        "\x48\x01\xcb",         /* add %rcx, %rbx */
        "\x48\x01\xf1",         /* add %rsi, %rcx */
        "\x48\x83\xe3\xf0",     /* and $-16, %rbx */
        "\x48\x89\x7b\x08",     /* mov %rdi, 8(%rbx) */
        "\x48\x8b\x73\x08",     /* mov 8(%rbx), %rsi */
        "\x48\x83\x43\x08\x04", /* addq $4, 8(%rbx) */
        "\x48\x2b\x7b\x08",     /* sub 8(%rbx), %rdi */
        "\x48\x8d\x04\x0e",     /* lea (%rsi,%rcx), %rax */
        "\x48\x8d\x45\xf0",     /* lea -16(%rbp), %rax */
        "\x66\x48\x0f\x6e\xc7", /* movq %rdi, %xmm0 */
        "\x66\x0f\x6c\xc1",     /* punpcklqdq %xmm1, %xmm0 */
        "\x57",                 /* push %rdi */
        "\x5b",                 /* pop %rbx */
    };
    for (const char *byte = idioms[noise % COUNT_OF(idioms)]; *byte; byte++)
        *at++ = (uint8_t)*byte;
    return at;
}

/* Such a bit can lie anywhere in the host's memory, which changes between the two runs. */
static bool tests_a_far_bit(const instance *i)
{
    return i->decoded.meta.category == ZYDIS_CATEGORY_BITBYTE &&
           i->decoded.operand_count_visible == 2 &&
           i->operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY &&
           i->operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
           !is_among(i->operands[1].reg.value, INDEXES);
}

static uint8_t *add_instruction(uint8_t *at, uint64_t *random)
{
    uint64_t noise = random_next(random);
    if (noise % 4 == 0)
        return add_idiom(at, noise / 4);
    instance i;
    for (bool is_safe = false; !is_safe;) {
        const form *f = random_form(random);
        for (unsigned tries = 0; !is_safe && tries < 8; tries++) {
            instantiate(f, random, &i);
            is_safe = (aim(&i, at, random) || noise % 64 == 1) && !tests_a_far_bit(&i);
        }
    }
    memcpy(at, i.bytes, i.decoded.length);
    return at + i.decoded.length;
}

static void set_up(machine *m);
static void finish(machine *m);

static uint8_t *add_jump_to_finish(uint8_t *at)
{
    uintptr_t address = (uintptr_t)finish;
    static const uint8_t jump[] = {0xff, 0x25, 0, 0, 0, 0}; /* jmp *0(%rip) */
    memcpy(at, jump, sizeof jump);
    memcpy(at + sizeof jump, &address, sizeof address);
    return at + sizeof jump + sizeof address;
}

/* Two blocks, of which a conditional jump may skip the second. They run twice. Returns the length.
 */
static size_t make_program(uint64_t *random)
{
    assert_int_equal(mprotect(code, HOST_PAGE_BYTES, PROT_READ | PROT_WRITE), 0);
    uint8_t *at = code;
    for (uint64_t left = 1 + random_next(random) % MOST_INSTRUCTIONS; left > 0; left--)
        at = add_instruction(at, random);
    *at++ = (uint8_t)(0x70 + random_next(random) % 16);
    uint8_t *distance = at++;
    at = add_instruction(add_instruction(at, random), random);
    *distance = (uint8_t)(at - distance - 1);
    at = add_jump_to_finish(at);
    assert_int_equal(mprotect(code, HOST_PAGE_BYTES, PROT_READ | PROT_EXEC), 0);
    return (size_t)(at - code);
}

/* ---- States ---- */

enum { AREA_COUNT = 5 };

typedef struct {
    subject subject;
    sx_context *cx;
    engine *engine;
    uint64_t random;
    value areas[AREA_COUNT];
    cpu at_start;
    unsigned rounds;
    bool has_finished;
    uint64_t digests[4]; /* of the registers, the flags, the vectors and the memory */
} runner;

static value random_pointer(runner *r)
{
    uint64_t noise = random_next(&r->random);
    value pointer = r->areas[noise % AREA_COUNT];
    pointer.bits += MIDDLE;
    return noise >> 8 & 3 ? pointer : untagged(pointer);
}

static value random_word(machine *m, runner *r, unsigned one_symbolic_in)
{
    static const uint64_t edges[] = {0,          1,         UINT64_MAX, 0x7f,
                                     0x80,       0x8000,    0x7fffffff, 0x80000000,
                                     UINT32_MAX, INT64_MAX, 1ULL << 63};
    uint64_t noise = random_next(&r->random);
    if (noise % one_symbolic_in == 0)
        return value_of(m->pool, path_uninitialized(m->path, 64));
    noise = random_next(&r->random);
    if (noise % 8 == 0)
        return random_pointer(r);
    return constant(noise % 8 < 4 ? edges[noise / 8 % COUNT_OF(edges)] : hash_word(noise));
}

static void set_up(machine *m)
{
    runner *r = machine_model_data(m);
    cpu *c = cpu_of(m);
    uint64_t top = c->registers[RSP].bits;
    c->registers[RSP].bits = (top - FRAME_BYTES) & -(uint64_t)64;
    r->areas[0] = machine_allocate(m, constant(AREA_BYTES), false);
    r->areas[1] = machine_allocate(m, constant(AREA_BYTES), true);
    r->areas[2] = constant(c->registers[RSP].bits);
    r->areas[3] = machine_bind_pointer(m, constant((uintptr_t)global));
    r->areas[4] = constant((uintptr_t)code + HOST_PAGE_BYTES);
    for (unsigned area = 0; area < AREA_COUNT; area++)
        for (uint64_t at = 0; at < AREA_BYTES; at += WORD_BYTES)
            if (random_next(&r->random) % 32)
                machine_store(m, (value){r->areas[area].bits + at, TERM_NONE, r->areas[area].tag},
                              WORD_BYTES, random_word(m, r, 32));
    for (unsigned number = 0; number < REGISTER_COUNT; number++) {
        if (number != RSP)
            c->registers[number] = POINTERS >> number & 1  ? random_pointer(r)
                                   : INDEXES >> number & 1 ? constant(random_next(&r->random) % 4)
                                                           : random_word(m, r, 12);
        for (unsigned word = 0; word < YMM_WORDS; word++) {
            value x = random_word(m, r, 40);
            c->vectors[number][word] = number % 4 ? untagged(x) : x;
        }
    }
    if (random_next(&r->random) % 4 == 0)
        c->registers[RBP] = constant(top + RETURN_ADDRESS_BYTES - FRAME_POINTER_DEPTH);
    if (random_next(&r->random) % 2)
        machine_forget_memory(m);
    c->pc = (uintptr_t)code;
    r->at_start = *c;
    r->rounds = 0;
}

static uint64_t add_value(const term_pool *pool, uint64_t digest, value x)
{
    digest = hash_join(digest, x.symbolic ? term_hash(pool, x.symbolic) : x.bits);
    return hash_join(digest, x.tag ? term_hash(pool, x.tag) : 0);
}

static uint64_t digest_of_flags(const term_pool *pool, const lazy_flags *f)
{
    uint64_t digest = (uint64_t)f->origin << 16 | (uint64_t)f->overridden << 8 | f->width;
    digest =
        add_value(pool, add_value(pool, add_value(pool, digest, f->left), f->right), f->result);
    for (unsigned which = 0; which < FLAG_COUNT; which++)
        if (f->overridden >> which & 1)
            digest = add_value(pool, digest, f->overrides[which]);
    return digest;
}

static uint64_t add_memory(executor *ex, uint64_t digest, uint64_t start, uint64_t size)
{
    for (uint64_t at = start; at < start + size; at++) {
        tagged byte;
        const page *cells = readable_page(ex, at);
        bool is_there = cells && page_load(ex->machine.pool, cells, at % PAGE_BYTES, 1, &byte);
        digest = add_value(ex->machine.pool, digest,
                           is_there ? value_of_tagged(ex->machine.pool, byte) : constant(~0U));
    }
    return digest;
}

static void finish(machine *m)
{
    runner *r = machine_model_data(m);
    executor *ex = executor_of(m);
    const cpu *c = cpu_of(m);
    r->digests[0] +=
        ex->steps + top_frame(&ex->state.calls)->escaped + (ex->state.stack_unused << 8);
    r->digests[1] = 2 * r->digests[1] + digest_of_flags(m->pool, &c->flags);
    for (unsigned number = 0; number < REGISTER_COUNT; number++) {
        r->digests[0] = add_value(m->pool, r->digests[0], c->registers[number]);
        for (unsigned word = 0; word < YMM_WORDS; word++)
            r->digests[2] = add_value(m->pool, r->digests[2], c->vectors[number][word]);
    }
    for (unsigned area = 0; area < AREA_COUNT; area++)
        r->digests[3] = add_memory(ex, r->digests[3], r->areas[area].bits, AREA_BYTES);
    r->digests[3] = add_memory(ex, r->digests[3], r->areas[2].bits - AREA_BYTES, AREA_BYTES);
    if (r->rounds++ > 0) {
        r->has_finished = true;
        machine_finish(m);
    }
    /* With the same vectors, so that what was made of them is remembered. */
    cpu *again = cpu_of(m);
    uint64_t top = again->registers[RSP].bits;
    memcpy(again->vectors, r->at_start.vectors, sizeof again->vectors);
    memcpy(again->registers, r->at_start.registers, sizeof again->registers);
    again->registers[RSP].bits = top;
    again->pc = (uintptr_t)code;
}

static void run_path(const subject *self, path *p)
{
    runner *r = (runner *)self;
    if (!r->engine) {
        r->engine = engine_new(p->shared, &libc_models);
        engine_set_model(r->engine, (uintptr_t)set_up, &(model_entry){"set_up", set_up, NULL}, r);
        engine_set_model(r->engine, (uintptr_t)finish, &(model_entry){"finish", finish, NULL}, r);
    }
    engine_start_run(r->engine);
    engine_run(r->engine, p, (uintptr_t)set_up, NULL, NULL);
}

static sx_context *context_with(const char *translate)
{
    sx_context *cx = sx_context_new();
    assert_int_equal(sx_set_option(cx, "translate", translate), SX_OK);
    assert_int_equal(sx_set_option(cx, "confirm", "off"), SX_OK);
    assert_int_equal(sx_set_option(cx, "check.leak", "off"), SX_OK);
    return cx;
}

static uint64_t run_program(runner *r, uint64_t seed)
{
    r->random = seed;
    r->has_finished = false;
    memset(r->digests, 0, sizeof r->digests);
    sx_input *nothing = sx_input_from_bytes(r->cx, "", 0);
    assert_int_not_equal(run_input(r->cx, __func__, &r->subject, nothing), SX_INVALID);
    sx_input_free(nothing);
    const sx_report *report = sx_get_report(r->cx);
    uint64_t digest = report->gap_count << 8 | report->assumption_count;
    for (size_t i = 0; i < report->fault_count; i++)
        digest = hash_join(digest, hash_string(report->faults[i]->message));
    return digest;
}

static void print_program(size_t length)
{
    char text[3 * HOST_PAGE_BYTES / 16] = "";
    for (size_t i = 0; i < length && 3 * i + 4 < sizeof text; i++)
        snprintf(text + 3 * i, 4, "%02x ", code[i]);
    print_error("%s\n", text);
}

static bool has_code(const engine *e, uint64_t address)
{
    const block *b = block_known_at(&e->code, address);
    return b && b->head;
}

static void random_blocks_leave_the_same_state(void **state)
{
    (void)state;
    code = mmap(NULL, (size_t)2 * HOST_PAGE_BYTES, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    runner runners[2] = {{.subject = {.run = run_path, .checks_own_leaks = true}}};
    runners[1] = runners[0];
    runners[0].cx = context_with("off");
    runners[1].cx = context_with("on");
    const char *more = getenv("TRANSLATOR_PROGRAMS");
    uint64_t count = more ? strtoull(more, NULL, 10) : PROGRAMS, finished = 0;
    for (uint64_t seed = 0; seed < count; seed++) {
        uint64_t random = hash_word(seed);
        size_t length = make_program(&random);
        uint64_t expected = run_program(&runners[0], random);
        if (run_program(&runners[1], random) != expected ||
            memcmp(runners[0].digests, runners[1].digests, sizeof runners->digests) != 0) {
            print_program(length);
            assert_memory_equal(runners[0].digests, runners[1].digests, sizeof runners->digests);
            fail_msg("the reports differ");
        }
        assert_false(has_code(runners[0].engine, (uintptr_t)code));
        assert_true(has_code(runners[1].engine, (uintptr_t)code));
        finished += runners[1].has_finished;
    }
    assert_in_range(finished, count / 2, count - count / 50);
    for (size_t i = 0; i < COUNT_OF(runners); i++) {
        engine_free(runners[i].engine);
        sx_context_free(runners[i].cx);
    }
    munmap(code, (size_t)2 * HOST_PAGE_BYTES);
}

/* ---- Whole programs ---- */

static int compare_numbers(const void *a, const void *b)
{
    return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

static __attribute__((noinline)) unsigned fibonacci(unsigned n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

/* It has loops, recursion, models, and calls back from a library. */
static void sorts_and_counts(void *user)
{
    enum { COUNT = 200 };
    int *numbers = malloc(COUNT * sizeof *numbers);
    for (unsigned i = 0; i < COUNT; i++)
        numbers[i] = (int)(i * 77 % COUNT);
    qsort(numbers, COUNT, sizeof *numbers, compare_numbers);
    for (int i = 0; i < COUNT; i++)
        if (numbers[i] != i)
            abort();
    free(numbers);
    if (fibonacci(*(unsigned *)user) != 610)
        abort();
}

static double steps_of(const char *translate, const char *most_steps, uint64_t finished_paths)
{
    unsigned argument = 15;
    double steps = 0;
    sx_context *cx = context_with(translate);
    assert_int_equal(sx_set_option(cx, "max-steps", most_steps), SX_OK);
    sx_input *nothing = sx_input_from_bytes(cx, "", 0);
    sx_replay_property(cx, sorts_and_counts, &argument, nothing);
    sx_input_free(nothing);
    const sx_report *report = sx_get_report(cx);
    assert_int_equal(report->fault_count, 0);
    assert_int_equal(report->paths, finished_paths);
    for (size_t i = 0; i < report->statistic_count; i++)
        if (strcmp(report->statistics[i]->name, "steps") == 0)
            steps = report->statistics[i]->value;
    sx_context_free(cx);
    return steps;
}

static void steps_are_counted_alike(void **state)
{
    (void)state;
    double all = steps_of("off", "unlimited", 1), cut = steps_of("off", "5000", 0);
    assert_true(cut < all);
    static const char *const modes[] = {"on", "auto"};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        assert_int_equal(steps_of(modes[i], "unlimited", 1), all);
        assert_int_equal(steps_of(modes[i], "5000", 0), cut);
    }
}

static void the_interpreter_serves_where_executable_memory_is_refused(void **state)
{
    (void)state;
    double expected = steps_of("off", "unlimited", 1);
    refuses_executable_memory = true;
    double steps = steps_of("on", "unlimited", 1);
    refuses_executable_memory = false;
    assert_int_equal(steps, expected);
    assert_int_equal(refusals, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_blocks_leave_the_same_state),
        cmocka_unit_test(steps_are_counted_alike),
        cmocka_unit_test(the_interpreter_serves_where_executable_memory_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
