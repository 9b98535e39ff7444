/* The BPF example's validator, interpreter and analyses against the real libpcap. */
#include "common/unit.h"

#include <string.h>

#include "bpf/compare.h"
#include "bpf/interpret.h"
#include "bpf/paths.h"
#include "bpf/validate.h"
#include "random_filter.h"

#define FILTER(instructions) ((filter){sizeof(instructions) / sizeof *(instructions), instructions})

typedef struct {
    filter code;
    packet sample;
} trial;

static int make_context(void **state) { return (*state = sx_context_new()) == NULL; }

static int free_context(void **state)
{
    sx_context_free(*state);
    return 0;
}

static bool is_valid(filter code)
{
    unsigned at;
    return find_flaw(&code, &at) == NULL;
}

static void validator_knows_the_interpreters_opcodes(void **state)
{
    (void)state;
    for (unsigned code = 0; code <= UINT16_MAX; code++) {
        struct bpf_insn program[] = {BPF_STMT(code, 1), BPF_STMT(BPF_RET, 0), BPF_STMT(BPF_RET, 0)};
        assert_int_equal(is_valid(FILTER(program)), is_known_opcode(code));
    }
}

/* On these two, the versions of libpcap differ. */
static bool is_contested(struct bpf_insn instruction)
{
    if (instruction.code == (BPF_JMP | BPF_JA))
        return instruction.k == UINT32_MAX;
    return (instruction.code == (BPF_ALU | BPF_LSH) || instruction.code == (BPF_ALU | BPF_RSH)) &&
           instruction.k >= 32;
}

static void validator_agrees_with_libpcap(void **state)
{
    (void)state;
    uint64_t seed = 1;
    unsigned valid = 0;
    for (int round = 0; round < 100000; round++) {
        struct bpf_insn program[8];
        filter code = {random_below(&seed, 9), program};
        for (unsigned i = 0; i < code.bf_len; i++)
            do
                program[i] = random_instruction(&seed);
            while (is_contested(program[i]));
        if (code.bf_len > 0 && round % 4 != 0)
            program[code.bf_len - 1].code = BPF_RET;
        assert_int_equal(is_valid(code), bpf_validate(program, (int)code.bf_len) != 0);
        valid += is_valid(code);
    }
    assert_in_range(valid, 20000, 80000);

    struct bpf_insn shift[] = {BPF_STMT(BPF_ALU | BPF_LSH, 32), BPF_STMT(BPF_RET, 0)};
    assert_false(is_valid(FILTER(shift)));
}

static void assert_same_result(sx_path *path, const trial *given, symbolic_packet input)
{
    sx_expr result = interpret(path, &given->code, input, 64);
    sx_assert(path, sx_eq(result, sx_lit(filter_run(&given->code, &given->sample))), "result");
}

static void run_on_constants(sx_path *path, void *user)
{
    const trial *given = user;
    symbolic_packet input = {
        sx_alloc_copy(path, "packet", given->sample.bytes, given->sample.captured_length),
        sx_const(sx_path_context(path), 32, given->sample.wire_length)};
    assert_same_result(path, given, input);
}

static void run_on_pinned_symbols(sx_path *path, void *user)
{
    const trial *given = user;
    symbolic_packet input = any_packet(path, &(packet_scope){.truncated = true});
    sx_assume(path,
              sx_eq(sx_bounds_size(input.bytes.bounds), sx_lit(given->sample.captured_length)));
    sx_assume(path, sx_eq(input.wire_length, sx_lit(given->sample.wire_length)));
    for (unsigned i = 0; i < given->sample.captured_length; i++) {
        sx_expr byte = sx_load(path, sx_ptr_add(input.bytes, sx_lit(i)), SX_U8);
        sx_assume(path, sx_eq(byte, sx_lit(given->sample.bytes[i])));
    }
    assert_same_result(path, given, input);
}

static void try_random_programs(sx_context *cx, sx_body *body, int rounds)
{
    uint64_t seed = 2;
    int accepted = 0;
    for (int round = 0; round < rounds; round++) {
        struct bpf_insn program[MOST_INSTRUCTIONS];
        trial given = {.code = random_filter(&seed, program)};
        given.sample = random_packet(&seed);
        if (sx_explore(cx, body, &given) != SX_PROVED) {
            sx_print_report(sx_get_report(cx), stderr);
            fail_msg("round %d", round);
        }
        accepted += filter_run(&given.code, &given.sample) != 0;
    }
    assert_in_range(accepted, rounds / 4, rounds * 3 / 4);
}

static void interpreter_agrees_on_constants(void **state)
{
    try_random_programs(*state, run_on_constants, 30000);
}

static void interpreter_agrees_on_symbols(void **state)
{
    try_random_programs(*state, run_on_pinned_symbols, 1000);
}

static void libpcap_confirms_every_path(void **state)
{
    uint64_t seed = 3, paths = 0;
    for (int round = 0; round < 200; round++) {
        struct bpf_insn program[MOST_INSTRUCTIONS];
        filter code = random_filter(&seed, program);
        path_census census =
            list_paths(*state, &code, &(packet_scope){.truncated = round % 2}, NULL, NULL);
        assert_null(census.gap);
        assert_int_equal(census.disputed, 0);
        paths += census.accepted + census.rejected;
    }
    assert_true(paths > 800);
}

static void a_loop_is_followed_to_its_limit(void **state)
{
    struct bpf_insn count_down[] = {
        BPF_STMT(BPF_LD | BPF_ABS | BPF_B, 0), BPF_STMT(BPF_ALU | BPF_AND, 3),
        BPF_JUMP(BPF_JMP | BPF_JEQ, 0, 2, 0),  BPF_STMT(BPF_ALU | BPF_SUB, 1),
        BPF_STMT(BPF_JMP | BPF_JA, -3U),       BPF_STMT(BPF_RET, 1),
    };
    filter pair[] = {FILTER(count_down), FILTER(count_down)};
    packet_scope enough = {.max_loops = 3}, too_few = {.max_loops = 2};

    path_census census = list_paths(*state, pair, &enough, NULL, NULL);
    assert_true(census.accepted == 4 && census.rejected == 1 && !census.disputed && !census.gap);
    assert_int_equal(compare_filters(*state, pair, &enough).outcome, EQUIVALENT);

    census = list_paths(*state, pair, &too_few, NULL, NULL);
    assert_true(census.accepted == 3 && census.rejected == 1 && census.gap);
    assert_int_equal(compare_filters(*state, pair, &too_few).outcome, UNDECIDED);
}

static void unwritten_scratch_proves_nothing(void **state)
{
    struct bpf_insn program[] = {BPF_STMT(BPF_LD | BPF_MEM, 3), BPF_STMT(BPF_RET | BPF_A, 0)};
    filter pair[] = {FILTER(program), FILTER(program)};
    comparison result = compare_filters(*state, pair, &(packet_scope){0});
    assert_int_equal(result.outcome, UNDECIDED);
    assert_non_null(strstr(result.reason, "scratch"));
    assert_non_null(list_paths(*state, pair, &(packet_scope){0}, NULL, NULL).gap);
}

static void the_longest_difference_is_exact(void **state)
{
    struct bpf_insn always[] = {BPF_STMT(BPF_RET, 1)};
    for (uint32_t offset = 0; offset <= LONGEST_PACKET; offset += offset < 1500 ? 75 : 1) {
        struct bpf_insn touch[] = {BPF_STMT(BPF_LD | BPF_ABS | BPF_B, offset), always[0]};
        filter pair[] = {FILTER(always), FILTER(touch)};
        comparison result = compare_filters(*state, pair, &(packet_scope){0});
        assert_int_equal(result.outcome, DIFFERENT);
        assert_true(lengthen_witness(*state, pair, &(packet_scope){0}, &result));
        assert_int_equal(result.witness.captured_length, offset);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(validator_knows_the_interpreters_opcodes),
        cmocka_unit_test(validator_agrees_with_libpcap),
        cmocka_unit_test(interpreter_agrees_on_constants),
        cmocka_unit_test(interpreter_agrees_on_symbols),
        cmocka_unit_test(libpcap_confirms_every_path),
        cmocka_unit_test(a_loop_is_followed_to_its_limit),
        cmocka_unit_test(unwritten_scratch_proves_nothing),
        cmocka_unit_test(the_longest_difference_is_exact),
    };
    return cmocka_run_group_tests(tests, make_context, free_context);
}
