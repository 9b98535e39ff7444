/* What a comparison with the processor cannot see: the shapes of terms, what gets pinned, and where
 * tags go. */
#include <string.h>

#include "common/unit.h"
#include "fake_machine.h"
#include "native/x86_64/flags.h"

static term_pool *const pool = &fake.pool;
static value *const registers = fake.cpu.registers;
static value (*const vectors)[YMM_WORDS] = fake.cpu.vectors;
static term low[REGISTER_COUNT]; /* the low halves of the registers, as they start */

#define RUNS(code) assert_int_equal(RUN(code), RAN)

static void start_symbolic(void)
{
    fake_reset();
    for (unsigned n = 0; n < REGISTER_COUNT; n++) {
        registers[n] = fake_variable(64, 100 - n);
        low[n] = term_extract(pool, registers[n].symbolic, 0, 32);
        vectors[n][0] = fake_variable(64, n);
        vectors[n][1] = fake_variable(64, n);
    }
}

static term condition(condition_code code) { return condition_holds(&fake.machine, code).symbolic; }

static void expect_low(register_number number, term expected)
{
    assert_int_equal(registers[number].symbolic, term_zext(pool, expected, 64));
}

static void expect_constant(value v, uint64_t bits)
{
    assert_true(is_constant(v));
    assert_int_equal(v.bits, bits);
}

static void conditions_are_plain_comparisons(void **state)
{
    (void)state;
    for (int subtracts = 0; subtracts < 2; subtracts++) {
        start_symbolic();
        term a = low[RDI], b = low[RSI];
        assert_int_equal(subtracts ? RUN("\x29\xf7") : RUN("\x39\xf7"),
                         RAN); /* sub, cmp edi, esi */
        assert_int_equal(condition(IF_L), term_slt(pool, a, b));
        assert_int_equal(condition(IF_LE), term_sle(pool, a, b));
        assert_int_equal(condition(IF_NLE), term_slt(pool, b, a));
        assert_int_equal(condition(IF_B), term_ult(pool, a, b));
        assert_int_equal(condition(IF_NBE), term_ult(pool, b, a));
        assert_int_equal(condition(IF_NZ), term_ne(pool, a, b));
    }
    term zero = term_const(pool, 32, 0);
    RUNS("\x85\xf6"); /* test esi, esi */
    assert_int_equal(condition(IF_Z), term_eq(pool, low[RSI], zero));
    assert_int_equal(condition(IF_LE), term_sle(pool, low[RSI], zero));
    RUNS("\x0f\x48\xd1"); /* cmovs edx, ecx */
    expect_low(RDX, term_ite(pool, term_slt(pool, low[RSI], zero), low[RCX], low[RDX]));
}

static void extended_dividends_divide_at_their_own_width(void **state)
{
    (void)state;
    start_symbolic();
    RUNS("\x99\xf7\xfe"); /* cdq; idiv esi */
    expect_low(RAX, term_binary(pool, OP_SDIV, low[RAX], low[RSI]));
    expect_low(RDX, term_binary(pool, OP_SREM, low[RAX], low[RSI]));
    start_symbolic();
    RUNS("\x31\xd2\xf7\xf6"); /* xor edx, edx; div esi */
    expect_low(RAX, term_binary(pool, OP_UDIV, low[RAX], low[RSI]));
    start_symbolic();
    RUNS("\x48\x0f\xbf\xc7"); /* movsx rax, di */
    term dividend = registers[RAX].symbolic;
    RUNS("\x48\x99\x48\xf7\xfe"); /* cqo; idiv rsi */
    assert_int_equal(registers[RAX].symbolic,
                     term_binary(pool, OP_SDIV, dividend, registers[RSI].symbolic));
}

static void division_faults_have_their_kinds(void **state)
{
    static const struct {
        uint32_t dividend, divisor;
        fault_kind kind;
    } cases[] = {{7, 0, FAULT_DIVISION_BY_ZERO}, {0x80000000, 0xffffffff, FAULT_DIVISION_OVERFLOW}};
    (void)state;
    for (size_t i = 0; i < 4; i++) {
        fake_reset();
        uint32_t dividend = cases[i / 2].dividend, divisor = cases[i / 2].divisor;
        registers[RAX] = i % 2 ? fake_variable(64, dividend) : constant(dividend);
        registers[RSI] = i % 2 ? fake_variable(64, divisor) : constant(divisor);
        assert_int_equal(RUN("\x99\xf7\xfe"), FAULTED); /* cdq; idiv esi */
        assert_int_equal(fake.fault, cases[i / 2].kind);
    }
}

static void an_ignored_division_by_zero_spares_the_host(void **state)
{
    (void)state;
    fake_reset();
    fake.goes_on = true;
    registers[RDX] = constant(5);
    RUNS("\x48\xf7\xf6"); /* div rsi */
    expect_constant(registers[RAX], UINT64_MAX);
}

static void idioms_forget_the_old_value(void **state)
{
    (void)state;
    start_symbolic();
    pool->rewrite = false;
    RUNS("\x31\xc0\x48\x29\xdb\xf9\x19\xc9"); /* xor eax, eax; sub rbx, rbx; stc; sbb ecx, ecx */
    expect_constant(registers[RAX], 0);
    expect_constant(registers[RBX], 0);
    expect_constant(registers[RCX], 0xffffffff);
    expect_constant(condition_holds(&fake.machine, IF_L), 1);
    RUNS(
        "\x66\x0f\xef\xc0\x66\x0f\x76\xc9\x0f\x57\xd2"); /* pxor, pcmpeqd and xorps on themselves */
    pool->rewrite = true;
    expect_constant(vectors[0][1], 0);
    expect_constant(vectors[1][0], UINT64_MAX);
    expect_constant(vectors[2][0], 0);
}

static void constants_build_no_term(void **state)
{
    (void)state;
    fake_reset();
    registers[RAX] = constant(0x123456789abcdef);
    registers[RCX] = constant(0x7654321);
    term mark = term_const(pool, 64, 0x5eed0001);
    /* mul rcx; div rcx; rol rax, cl; popcnt rbx, rax; setp bl; movq xmm0, rax; pmaddwd xmm0, xmm0
     */
    RUNS("\x48\xf7\xe1\x48\xf7\xf1\x48\xd3\xc0\xf3\x48\x0f\xb8\xd8\x0f\x9a\xc3"
         "\x66\x48\x0f\x6e\xc0\x66\x0f\xf5\xc0");
    assert_int_equal(term_const(pool, 64, 0x5eed0002), mark + 1);
}

static void only_rare_instructions_pin_floats(void **state)
{
    (void)state;
    start_symbolic();
    vectors[0][0] = value_insert(pool, vectors[0][0], 0, 32, constant(0x3f800000));
    vectors[1][0] = value_insert(pool, vectors[1][0], 0, 32, constant(0x40000000));
    /* addss xmm0, xmm1; sqrtss xmm2, xmm1; cvtss2sd xmm3, xmm0; andpd xmm4, xmm5; movsd xmm6, xmm7
     */
    RUNS("\xf3\x0f\x58\xc1\xf3\x0f\x51\xd1\xf3\x0f\x5a\xd8\x66\x0f\x54\xe5\xf2\x0f\x10\xf7");
    assert_int_equal(fake.pins, 0);
    expect_constant(vectors[3][0], 0x4008000000000000);
    assert_false(is_constant(vectors[3][1]));
    RUNS("\xf2\x0f\x58\xdc"); /* addsd xmm3, xmm4 */
    assert_int_equal(fake.pins, 0);
    assert_int_equal(term_at(pool, vectors[3][0].symbolic)->op, OP_FLOAT);
    RUNS("\xf3\x0f\x53\xdc"); /* rcpss xmm3, xmm4 */
    assert_int_equal(fake.pins, 1);
    assert_non_null(strstr(fake.message, "floating-point"));

    registers[RDI] = constant(window_address());
    for (unsigned i = 0; i < 10; i++)
        fake.memory[i] = fake_variable(8, 1);
    /* fld tword [rdi]; fld1; fadd st0, st0; fxch; fchs; fchs; fstp tword [rdi + 16] */
    RUNS("\xdb\x2f\xd9\xe8\xd8\xc0\xd9\xc9\xd9\xe0\xd9\xe0\xdb\x7f\x10");
    assert_int_equal(fake.pins, 0);
    for (unsigned i = 0; i < 10; i++)
        assert_int_equal(fake.memory[16 + i].symbolic, fake.memory[i].symbolic);
    RUNS("\xdb\x2f\xde\xc1"); /* fld tword [rdi]; faddp */
    assert_int_equal(fake.pins, 0);
    RUNS("\xd9\xfe"); /* fsin */
    assert_int_equal(fake.pins, 2);
}

static void repeats_are_one_transfer_where_that_is_exact(void **state)
{
    (void)state;
    fake_reset();
    fake.cautious = false;
    registers[RSI] = constant(window_address());
    registers[RDI] = constant(window_address() + 64);
    registers[RCX] = fake_variable(64, 4);
    RUNS("\xf3\x48\xa5"); /* rep movsq */
    assert_int_equal(fake.bulk_transfers, 1);
    assert_int_equal(fake.forks, 0);
    registers[RCX] = fake_variable(64, 4);
    RUNS("\xf3\x48\xab"); /* rep stosq */
    assert_int_equal(fake.bulk_transfers, 1);
    assert_int_equal(fake.forks, 0);
    registers[RCX] = fake_variable(64, (UINT64_C(1) << 61) + 1);
    assert_int_equal(RUN("\xf3\x48\xab"), FAULTED);
}

static value pointer(uint64_t address, uint32_t tag)
{
    return (value){address, TERM_NONE, term_const(pool, TAG_BITS, tag)};
}

static uint64_t tag_of(value v) { return v.tag ? term_evaluate(pool, v.tag, fake.model) : 0; }

static void tags_follow_pointers(void **state)
{
    enum { NONE = 0, FIRST = 0x1234567, SECOND = 0x7654321 };
#define CASE(code, tag)                                                                            \
    {                                                                                              \
        code, sizeof(code) - 1, tag                                                                \
    }
    /* From rdi and rsi, which point into two objects, to rax. */
    static const struct {
        const char *code;
        size_t length;
        uint32_t tag;
    } cases[] = {
        CASE("\x48\x89\xf8", FIRST),                     /* mov rax, rdi */
        CASE("\x89\xf8", NONE),                          /* mov eax, edi */
        CASE("\x57\x58", FIRST),                         /* push rdi; pop rax */
        CASE("\x57\x8b\x04\x24", NONE),                  /* push rdi; mov eax, [rsp] */
        CASE("\x57\x0f\xb6\x04\x24", NONE),              /* push rdi; movzx eax, byte [rsp] */
        CASE("\x48\x97", FIRST),                         /* xchg rax, rdi */
        CASE("\x48\x8d\x47\x08", FIRST),                 /* lea rax, [rdi + 8] */
        CASE("\x48\x97\x48\xff\xc0\x48\xff\xc8", FIRST), /* ...; inc rax; dec rax */
        CASE("\x48\x97\x48\x83\xe8\x80", FIRST),         /* ...; sub rax, -128 */
        CASE("\x48\x97\x48\x01\xc8", FIRST),             /* ...; add rax, rcx */
        CASE("\x48\x97\x48\x83\xe0\xf0\x48\x83\xc8\x01", FIRST), /* ...; and rax, -16; or rax, 1 */
        CASE("\x48\x97\x48\x83\xe0\x0f", NONE),                  /* ...; and rax, 15 */
        CASE("\x48\x97\x48\xd1\xe8", NONE),                      /* ...; shr rax, 1 */
        CASE("\x48\x97\x48\x31\xd0", NONE),                      /* ...; xor rax, rdx */
        CASE("\x48\x89\xf8\x48\x31\xf0\x48\x31\xf8", SECOND),    /* rdi ^ rsi ^ rdi */
        CASE("\x48\x97\x48\x29\xd0", NONE),                      /* ...; sub rax, rdx */
        CASE("\x48\x89\xf0\x48\x29\xf8\x48\x01\xf8", SECOND),    /* rsi - rdi + rdi */
        CASE("\x48\x89\xf8\x48\xf7\xd8\x48\x01\xf8", NONE),      /* -rdi + rdi */
        CASE("\x48\x89\xf8\x48\xf7\xd0\x48\x01\xf8", NONE),      /* ~rdi + rdi */
        CASE("\x48\x97\x85\xc9\x48\x0f\x45\xc6", SECOND), /* ...; test ecx, ecx; cmovne rax, rsi */
        CASE("\x48\x97\x85\xc9\x48\x0f\x44\xc6", FIRST),  /* the same with cmove */
        /* movq xmm0, rdi; movq xmm1, rsi; punpcklqdq xmm0, xmm1; paddq xmm0, xmm2;
         * pshufd xmm3, xmm0, 0x4e; movq rax, xmm3 */
        CASE("\x66\x48\x0f\x6e\xc7\x66\x48\x0f\x6e\xce\x66\x0f\x6c\xc1\x66\x0f\xd4\xc2"
             "\x66\x0f\x70\xd8\x4e\x66\x48\x0f\x7e\xd8",
             SECOND),
        /* movq xmm0, rdi; movddup xmm1, xmm0; movups [rsp], xmm1; mov rax, [rsp + 8] */
        CASE("\x66\x48\x0f\x6e\xc7\xf2\x0f\x12\xc8\x0f\x11\x0c\x24\x48\x8b\x44\x24\x08", FIRST),
        /* movq xmm0, rdi; pshufd xmm0, xmm0, 1; movq rax, xmm0 */
        CASE("\x66\x48\x0f\x6e\xc7\x66\x0f\x70\xc0\x01\x66\x48\x0f\x7e\xc0", NONE),
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        fake_reset();
        registers[RSP] = constant(window_address() + 64);
        registers[RDI] = pointer(FIRST_SLOT + 64, FIRST);
        registers[RSI] = pointer(FIRST_SLOT + SLOT_BYTES, SECOND);
        registers[RDX] = constant(FIRST_SLOT); /* into the first object too, but with no tag */
        registers[RCX] = fake_variable(64, 1);
        assert_int_equal(fake_run(cases[i].code, cases[i].length), RAN);
        if (tag_of(registers[RAX]) != cases[i].tag)
            fail_msg("case %zu has the wrong tag", i);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(constants_build_no_term),
        cmocka_unit_test(conditions_are_plain_comparisons),
        cmocka_unit_test(extended_dividends_divide_at_their_own_width),
        cmocka_unit_test(division_faults_have_their_kinds),
        cmocka_unit_test(an_ignored_division_by_zero_spares_the_host),
        cmocka_unit_test(idioms_forget_the_old_value),
        cmocka_unit_test(only_rare_instructions_pin_floats),
        cmocka_unit_test(repeats_are_one_transfer_where_that_is_exact),
        cmocka_unit_test(tags_follow_pointers),
    };
    return cmocka_run_group_tests(tests, fake_start, fake_stop);
}
