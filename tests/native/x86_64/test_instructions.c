/* Every form of every instruction against the real processor, on constants and through terms.
 * SYMEXE_TEST_ROUNDS in the environment asks for more instances of each form, and
 * SYMEXE_TEST_ONLY for the tables whose names match a pattern. */
#include <cpuid.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/unit.h"
#include "fake_machine.h"
#include "native/x86_64/flags.h"
#include "transfer.h"
#include "trial.h"

enum { INSTANCES = 3, STATES = 3, LEAST_INSTANCES_OF_TABLE = 800 };

static bool lacking[ZYDIS_MNEMONIC_MAX_VALUE + 1];

typedef struct {
    const instruction_rule *table;
    instance instance;
    snapshot before, expected;
    int signal;
    mixture how;
} trial;

static void expect(const trial *t, const char *what, size_t index, uint64_t found,
                   uint64_t expected)
{
    if (found == expected)
        return;
    const instance *i = &t->instance;
    char text[128];
    ZydisFormatter formatter;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    ZydisFormatterFormatInstruction(&formatter, &i->decoded, i->operands,
                                    i->decoded.operand_count_visible, text, sizeof text,
                                    code_address(), NULL);
    for (unsigned k = 0; k < i->decoded.length; k++)
        print_error("%02x ", i->bytes[k]);
    fail_msg("%s, mixture %d: %s %zu is %#llx, not %#llx", text, t->how, what, index,
             (unsigned long long)found, (unsigned long long)expected);
}

static bool condition_of(condition_code code, uint64_t rflags)
{
    bool carry = rflags & 1, parity = rflags & 4, zero = rflags & 0x40, sign = rflags & 0x80,
         overflow = rflags & 0x800;
    bool holds[] = {overflow,
                    carry,
                    zero,
                    carry || zero,
                    sign,
                    parity,
                    sign != overflow,
                    zero || sign != overflow};
    return holds[code / 2] != (code & 1);
}

static void compare_flags(const trial *t, const snapshot *found)
{
    static const uint64_t tested[] = {0x800, 1, 0x40, 0x41, 0x80, 4, 0x880, 0x8c0};
    uint64_t undefined = undefined_flags(&t->instance, &t->before);
    uint64_t defined = (RFLAGS_STATUS | RFLAGS_BACKWARDS) & ~undefined;
    expect(t, "rflags", 0, found->rflags & defined, t->expected.rflags & defined);
    for (condition_code code = IF_O; code <= IF_NLE; code++)
        if (!(tested[code / 2] & undefined))
            expect(t, "condition", code, fake_evaluate(condition_holds(&fake.machine, code)),
                   condition_of(code, t->expected.rflags));
}

static void compare_x87(const trial *t, const snapshot *found)
{
    uint32_t codes = t->instance.decoded.fpu_flags->undefined;
    uint32_t defined = ~((codes & 7) << 8 | (codes & 8) << 11);
    expect(t, "x87 control", 0, found->x87.control, t->expected.x87.control);
    expect(t, "x87 status", 0, found->x87.status & defined, t->expected.x87.status & defined);
    expect(t, "x87 tags", 0, found->x87.tags, t->expected.x87.tags);
    for (size_t i = 0; i < 80; i++)
        expect(t, "x87 byte", i, found->x87.stack[i / 10][i % 10],
               t->expected.x87.stack[i / 10][i % 10]);
}

static void compare_state(const trial *t)
{
    snapshot found;
    take_snapshot(&found);
    expect(t, "jump", 0, found.jumped, t->expected.jumped);
    for (size_t i = 0; i < REGISTER_COUNT; i++) {
        expect(t, "register", i, found.registers[i], t->expected.registers[i]);
        for (size_t word = 0; word < YMM_WORDS; word++)
            expect(t, "vector word", i * YMM_WORDS + word, found.vectors[i][word],
                   t->expected.vectors[i][word]);
    }
    for (size_t i = 0; i < window_bytes; i++)
        expect(t, "memory byte", i, found.memory[i], t->expected.memory[i]);
    expect(t, "mxcsr", 0, found.mxcsr, t->expected.mxcsr);
    compare_flags(t, &found);
    compare_x87(t, &found);
}

static run_end expected_end(const trial *t)
{
    const snapshot *s = &t->expected;
    if (t->signal)
        return FAULTED;
    bool unmasked = ~s->mxcsr & 0x1f80 || ~s->x87.control & 0x3f,
         stack_fault = s->x87.status & 0x40;
    return unmasked || stack_fault ? GAVE_UP : RAN;
}

static uint64_t own_floating_point_state(void)
{
    uint32_t mxcsr;
    uint16_t control, status;
    __asm__ volatile("stmxcsr %0; fnstcw %1; fnstsw %2" : "=m"(mxcsr), "=m"(control), "=m"(status));
    return (uint64_t)mxcsr << 32 | (uint32_t)control << 16 | status;
}

static bool loads_modes(ZydisMnemonic mnemonic)
{
    const char *name = ZydisMnemonicGetString(mnemonic);
    return strstr(name, "ldmxcsr") || strstr(name, "xrstor") || mnemonic == ZYDIS_MNEMONIC_FLDCW;
}

static void emulate(const trial *t, uint64_t *random)
{
    const instance *i = &t->instance;
    load_snapshot(&t->before, i, t->how, random);
    uint64_t own_state = own_floating_point_state();
    run_end end = fake_run(i->bytes, i->decoded.length);
    expect(t, "the host's floating-point state", 0, own_floating_point_state(), own_state);
    expect(t, "ending after signal", (size_t)t->signal, end, expected_end(t));
    if (end == FAULTED && t->signal == SIGFPE)
        assert_in_range(fake.fault, FAULT_DIVISION_BY_ZERO, FAULT_DIVISION_OVERFLOW);
    else if (end == FAULTED)
        expect(t, "fault", 0, fake.fault, FAULT_TRAP);
    else if (end == RAN)
        compare_state(t);

    bool may_pin = t->table == vector_host_instructions || t->table == x87_host_instructions ||
                   t->table == saved_state_instructions ||
                   i->decoded.mnemonic == ZYDIS_MNEMONIC_POPFQ;
    bool may_fork = t->table == control_instructions || t->table == string_instructions ||
                    t->table == x87_host_instructions || loads_modes(i->decoded.mnemonic);
    expect(t, "pins", 0, may_pin ? 0 : fake.pins, 0);
    expect(t, "forks", 0, may_fork ? 0 : fake.forks, 0);
}

static bool is_trap(ZydisMnemonic mnemonic)
{
    return mnemonic == ZYDIS_MNEMONIC_UD0 || mnemonic == ZYDIS_MNEMONIC_UD1 ||
           mnemonic == ZYDIS_MNEMONIC_UD2;
}

static void try_instance(trial *t, uint64_t *random)
{
    ZydisMnemonic mnemonic = t->instance.decoded.mnemonic;
    aim_instance(&t->instance, random);
    processor_load(t->instance.bytes, t->instance.decoded.length);
    for (unsigned state = 0; state < STATES; state++) {
        if (!make_state(&t->instance, random, &t->before))
            continue;
        t->expected = t->before;
        t->signal = processor_run(&t->expected);
        if (t->signal == SIGILL && !is_trap(mnemonic)) {
            lacking[mnemonic] = true;
            return;
        }
        if (!t->signal && is_misaligned_sha(&t->instance, &t->before))
            t->signal = SIGSEGV;
        normalize_x87(&t->expected);
        if (t->table == saved_state_instructions && !t->signal)
            normalize_saved_state(&t->instance, &t->before, &t->expected);
        for (t->how = ALL_CONSTANT; t->how < MIXTURE_COUNT; t->how++)
            emulate(t, random);
    }
}

/* These never reach the processor: they have tests of their own below. */
static bool asks_the_world(const instance *i)
{
    static const ZydisMnemonic mnemonics[] = {
        ZYDIS_MNEMONIC_SYSCALL, ZYDIS_MNEMONIC_SYSENTER, ZYDIS_MNEMONIC_INT,
        ZYDIS_MNEMONIC_CPUID,   ZYDIS_MNEMONIC_XGETBV,   ZYDIS_MNEMONIC_RDTSC,
        ZYDIS_MNEMONIC_RDTSCP,  ZYDIS_MNEMONIC_RDRAND,   ZYDIS_MNEMONIC_RDSEED};
    for (size_t k = 0; k < sizeof mnemonics / sizeof *mnemonics; k++)
        if (mnemonics[k] == i->decoded.mnemonic)
            return true;
    return false;
}

/* Processors that lack these two take them for bsr and bsf, and raise no signal. */
static bool is_misread(ZydisMnemonic mnemonic)
{
    unsigned a, b, c, d;
    if (mnemonic == ZYDIS_MNEMONIC_LZCNT)
        return !__get_cpuid(0x80000001, &a, &b, &c, &d) || !(c & bit_LZCNT);
    return mnemonic == ZYDIS_MNEMONIC_TZCNT && !__builtin_cpu_supports("bmi");
}

static void agrees_with_the_processor(void **state)
{
    trial t = {.table = *state};
    const form *forms;
    size_t count = forms_of(t.table, &forms);
    const char *rounds = getenv("SYMEXE_TEST_ROUNDS");
    size_t instances =
        (INSTANCES + LEAST_INSTANCES_OF_TABLE / count) * (rounds ? strtoul(rounds, NULL, 10) : 1);
    uint64_t random = 1;
    window_bytes = t.table == saved_state_instructions ? LARGE_WINDOW : SMALL_WINDOW;
    if (t.table == saved_state_instructions || t.table == cryptography_instructions)
        instances /= 8; /* these are slow, and have few special cases */
    processor_catch_signals();
    for (size_t f = 0; f < count; f++) {
        instantiate(&forms[f], &random, &t.instance);
        if (is_misread(t.instance.decoded.mnemonic)) {
            lacking[t.instance.decoded.mnemonic] = true;
            continue;
        }
        for (size_t k = 0; k < instances && !asks_the_world(&t.instance); k++) {
            instantiate(&forms[f], &random, &t.instance);
            try_instance(&t, &random);
        }
    }
}

static void expect_refusal(run_end end, const char *words)
{
    assert_int_equal(end, GAVE_UP);
    if (!strstr(fake.message, words))
        fail_msg("'%s' lacks '%s'", fake.message, words);
}

static void refusals_name_their_cause(void **state)
{
    (void)state;
    fake_reset();
    expect_refusal(RUN("\xb8\x57\0\0\0\x41\xba\x05\0\0\0\x0f\x05"), "system call 87 of 5");
    expect_refusal(RUN("\x0f\x34"), "'sysenter'");
    expect_refusal(RUN("\xcd\x80"), "'int'");
    expect_refusal(RUN("\x62\xf1\x7d\x48\xef\xc0"), "-mno-avx512f");
    fake.builder = BUILT_ELSEWHERE;
    expect_refusal(RUN("\x62\xe1\x7d\x28\xfc\xc0"), "'vpaddb' in libfake.so"); /* on ymm16 */
    fake.builder = BUILT_WITH_SYSTEM;
    expect_refusal(RUN("\xc5\xfb\x93\xc0"), "GLIBC_TUNABLES"); /* kmovd */
    expect_refusal(RUN("\x0f\xc7\x20"), "'xsavec'");
    expect_refusal(RUN("\x0f\xef\xc0"), "form of the instruction 'pxor'"); /* MMX */
    expect_refusal(RUN("\x65\x8b\x00"), "form of the instruction 'mov'");  /* gs */
    expect_refusal(RUN("\x8e\xd8"), "form of the instruction 'mov'");      /* to ds */
    expect_refusal(RUN("\x67\xf3\xa4"), "form of the instruction 'movsb'");
    expect_refusal(RUN("\xff\x28"), "form of the instruction 'jmp'"); /* far */
    expect_refusal(RUN("\x67\x41\x8b\x04\x05\0\0\0\0"), "form of the instruction 'mov'");
    expect_refusal(RUN("\x06"), "not a valid instruction");
    expect_refusal(RUN("\x48\x8b"), "not a valid instruction");
    fake.cpu.registers[RSP] = constant(window_address() + 8);
    expect_refusal(RUN("\x68\0\1\0\0\x9d"), "processor mode"); /* popf sets the trap flag */
}

static uint32_t identify(uint32_t leaf, uint32_t subleaf, register_number where)
{
    fake_reset();
    fake.cpu.registers[RAX] = constant(leaf);
    fake.cpu.registers[RCX] = constant(subleaf);
    assert_int_equal(RUN("\x0f\xa2"), RAN);
    assert_int_equal(fake.assumptions, 1);
    return (uint32_t)fake.cpu.registers[where].bits;
}

static uint32_t identify_host(uint32_t leaf, uint32_t subleaf, register_number where)
{
    unsigned words[4] = {0};
    __get_cpuid_count(leaf, subleaf, &words[RAX], &words[RBX], &words[RCX], &words[RDX]);
    return words[where];
}

static void the_processor_is_the_host_with_fewer_features(void **state)
{
    static const struct {
        uint32_t leaf, subleaf;
        register_number where;
        uint32_t shown, hidden;
    } answers[] = {
        {0, 0, RBX, UINT32_MAX, 0},
        {1, 0, RBX, 0, 0xffff0000}, /* which core this is */
        {1, 0, RCX, bit_SSSE3 | bit_SSE4_2 | bit_AES | bit_OSXSAVE | bit_AVX, 0},
        {1, 0, RDX, bit_SSE2, 0},
        {7, 0, RBX, bit_AVX2 | bit_BMI2 | bit_ADX | bit_SHA, bit_AVX512F | bit_RTM},
        {7, 0, RCX, bit_VAES, bit_GFNI | bit_AVX512VBMI},
        {7, 1, RBX, 0, UINT32_MAX},
        {0xd, 0, RAX, 7, ~7U},
        {0xd, 2, RAX, UINT32_MAX, 0},
        {0xd, 2, RBX, UINT32_MAX, 0},
        {0x80000001, 0, RCX, bit_LZCNT, bit_XOP | bit_FMA4},
        {0x80000003, 0, RDX, UINT32_MAX, 0},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        uint32_t found = identify(answers[i].leaf, answers[i].subleaf, answers[i].where);
        uint32_t host = identify_host(answers[i].leaf, answers[i].subleaf, answers[i].where);
        assert_int_equal(found & (answers[i].shown | answers[i].hidden), host & answers[i].shown);
        assert_int_equal(found & ~host, 0);
    }
    assert_in_range(identify(0, 0, RAX), 1, 0xd);
    assert_int_equal(RUN("\x31\xc9\x0f\x01\xd0"), RAN); /* xgetbv */
    assert_int_equal(fake.cpu.registers[RAX].bits, __builtin_cpu_supports("avx") ? 7 : 3);
    assert_int_equal(fake.assumptions, 1);
    expect_refusal(RUN("\xb1\x01\x0f\x01\xd0"), "XCR0");
}

/* Code that is told of a feature may use any of its instructions. */
static void reported_features_are_whole(void **state)
{
    static const struct {
        ZydisISAExt extension;
        uint32_t leaf;
        register_number where;
        uint32_t bit;
    } features[] = {
        {ZYDIS_ISA_EXT_SSSE3, 1, RCX, bit_SSSE3},
        {ZYDIS_ISA_EXT_SSE4, 1, RCX, bit_SSE4_2},
        {ZYDIS_ISA_EXT_AES, 1, RCX, bit_AES},
        {ZYDIS_ISA_EXT_AVXAES, 1, RCX, bit_AES},
        {ZYDIS_ISA_EXT_AVX, 1, RCX, bit_AVX},
        {ZYDIS_ISA_EXT_FMA, 1, RCX, bit_FMA},
        {ZYDIS_ISA_EXT_F16C, 1, RCX, bit_F16C},
        {ZYDIS_ISA_EXT_AVX2, 7, RBX, bit_AVX2},
        {ZYDIS_ISA_EXT_AVX2GATHER, 7, RBX, bit_AVX2},
        {ZYDIS_ISA_EXT_BMI1, 7, RBX, bit_BMI},
        {ZYDIS_ISA_EXT_BMI2, 7, RBX, bit_BMI2},
        {ZYDIS_ISA_EXT_ADOX_ADCX, 7, RBX, bit_ADX},
        {ZYDIS_ISA_EXT_SHA, 7, RBX, bit_SHA},
        {ZYDIS_ISA_EXT_VAES, 7, RCX, bit_VAES},
        {ZYDIS_ISA_EXT_VPCLMULQDQ, 7, RCX, bit_VPCLMULQDQ},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(features); i++) {
        ZydisMnemonic missing = instruction_without_rule(features[i].extension);
        if (missing && identify(features[i].leaf, 0, features[i].where) & features[i].bit)
            fail_msg("%s has no rule", ZydisMnemonicGetString(missing));
    }
}

static void expect_input(register_number number, uint64_t bits)
{
    assert_false(is_constant(fake.cpu.registers[number]));
    assert_int_equal(fake_evaluate(fake.cpu.registers[number]), bits);
}

static void time_and_chance_are_inputs(void **state)
{
    (void)state;
    fake_reset();
    assert_int_equal(RUN("\x0f\x31"), RAN);
    expect_input(RAX, 0x55667788);
    expect_input(RDX, 0x11223344);
    assert_int_equal(RUN("\x0f\x01\xf9"), RAN);
    expect_input(RCX, 0x55667788);
    assert_int_equal(RUN("\x48\x0f\xc7\xf3\x66\x0f\xc7\xfe"), RAN); /* rdrand rbx; rdseed si */
    expect_input(RBX, 0x1122334455667788);
    expect_input(RSI, 0x7788);
    assert_int_equal(carry_flag(&fake.machine).bits, 1);
}

static void every_rule_was_exercised(void **state)
{
    (void)state;
    for (const instruction_rule *const *table = rule_tables; *table; table++) {
        for (const instruction_rule *rule = *table; rule->execute; rule++) {
            assert_ptr_equal(rule_find(rule->mnemonic, *table == string_instructions), rule);
            if (!fake.executed[rule->mnemonic] && lacking[rule->mnemonic])
                print_message("# this processor lacks %s\n",
                              ZydisMnemonicGetString(rule->mnemonic));
            else if (!fake.executed[rule->mnemonic])
                fail_msg("%s never ran", ZydisMnemonicGetString(rule->mnemonic));
        }
    }
}

#define TABLE_TEST(table)                                                                          \
    {                                                                                              \
#table, agrees_with_the_processor, NULL, NULL, (void *)(table)                             \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        TABLE_TEST(move_instructions),
        TABLE_TEST(arithmetic_instructions),
        TABLE_TEST(multiply_instructions),
        TABLE_TEST(shift_instructions),
        TABLE_TEST(bit_instructions),
        TABLE_TEST(control_instructions),
        TABLE_TEST(string_instructions),
        TABLE_TEST(system_instructions),
        TABLE_TEST(vector_move_instructions),
        TABLE_TEST(vector_shuffle_instructions),
        TABLE_TEST(vector_arithmetic_instructions),
        TABLE_TEST(vector_masked_instructions),
        TABLE_TEST(vector_string_instructions),
        TABLE_TEST(cryptography_instructions),
        TABLE_TEST(vector_host_instructions),
        TABLE_TEST(vector_float_instructions),
        TABLE_TEST(x87_instructions),
        TABLE_TEST(x87_host_instructions),
        TABLE_TEST(saved_state_instructions),
        cmocka_unit_test(refusals_name_their_cause),
        cmocka_unit_test(the_processor_is_the_host_with_fewer_features),
        cmocka_unit_test(reported_features_are_whole),
        cmocka_unit_test(time_and_chance_are_inputs),
        cmocka_unit_test(every_rule_was_exercised),
    };
    if (getenv("SYMEXE_TEST_ONLY"))
        cmocka_set_test_filter(getenv("SYMEXE_TEST_ONLY"));
    return cmocka_run_group_tests(tests, fake_start, fake_stop);
}
