#include "interpret.h"

typedef struct {
    sx_path *path;
    symbolic_packet input;
    sx_expr a, x;
    sx_expr scratch[BPF_MEMWORDS];
    bool written[BPF_MEMWORDS];
} machine;

typedef sx_expr binary_operator(sx_expr, sx_expr);

static sx_expr have_common_bit(sx_expr a, sx_expr b) { return sx_ne(sx_and(a, b), sx_lit(0)); }

/* A shift by 32 or more gives 0 in libpcap, as it does in sx_shl() and sx_lshr(). */
static binary_operator *const arithmetic[] = {
    [BPF_ADD >> 4] = sx_add,  [BPF_SUB >> 4] = sx_sub,  [BPF_MUL >> 4] = sx_mul,
    [BPF_DIV >> 4] = sx_udiv, [BPF_MOD >> 4] = sx_urem, [BPF_AND >> 4] = sx_and,
    [BPF_OR >> 4] = sx_or,    [BPF_XOR >> 4] = sx_xor,  [BPF_LSH >> 4] = sx_shl,
    [BPF_RSH >> 4] = sx_lshr,
};

static binary_operator *const comparisons[] = {
    [BPF_JEQ >> 4] = sx_eq,
    [BPF_JGT >> 4] = sx_ugt,
    [BPF_JGE >> 4] = sx_uge,
    [BPF_JSET >> 4] = have_common_bit,
};

static const struct {
    sx_type type;
    unsigned bytes;
} fields[] = {
    [BPF_W >> 3] = {SX_U32_BE, 4},
    [BPF_H >> 3] = {SX_U16_BE, 2},
    [BPF_B >> 3] = {SX_U8, 1},
};

static sx_expr word(const machine *m, uint32_t value)
{
    return sx_const(sx_path_context(m->path), 32, value);
}

static sx_expr operand(const machine *m, const struct bpf_insn *instruction)
{
    return BPF_SRC(instruction->code) == BPF_X ? m->x : word(m, instruction->k);
}

/* This and the next three return false where the instruction rejects the packet. */
static bool load_field(const machine *m, const struct bpf_insn *instruction, sx_expr *target)
{
    sx_ptr at = sx_ptr_add(m->input.bytes, sx_lit(instruction->k));
    if (BPF_MODE(instruction->code) == BPF_IND)
        at = sx_ptr_add(at, sx_zext(m->x, 64)); /* X + k does not wrap around */
    unsigned size = BPF_SIZE(instruction->code) >> 3;
    if (!sx_branch(m->path, sx_in_bounds(m->path, at, sx_lit(fields[size].bytes))))
        return false;
    *target = sx_zext(sx_load(m->path, at, fields[size].type), 32);
    if (BPF_MODE(instruction->code) == BPF_MSH) /* the length of an IPv4 header */
        *target = sx_shl(sx_and(*target, sx_lit(0xf)), sx_lit(2));
    return true;
}

static bool load(const machine *m, const struct bpf_insn *instruction, sx_expr *target)
{
    switch (BPF_MODE(instruction->code)) {
    case BPF_IMM:
        *target = word(m, instruction->k);
        return true;
    case BPF_LEN:
        *target = m->input.wire_length;
        return true;
    case BPF_MEM:
        *target = m->scratch[instruction->k];
        return sx_check(m->path, sx_lit(m->written[instruction->k]), "unwritten-scratch",
                        "the filter reads scratch memory that it has not written");
    default:
        return load_field(m, instruction, target);
    }
}

static bool compute(machine *m, const struct bpf_insn *instruction)
{
    unsigned operation = BPF_OP(instruction->code);
    sx_expr b = operand(m, instruction);
    if ((operation == BPF_DIV || operation == BPF_MOD) && sx_branch(m->path, sx_eq(b, sx_lit(0))))
        return false;
    m->a = operation == BPF_NEG ? sx_neg(m->a) : arithmetic[operation >> 4](m->a, b);
    return true;
}

/* Any instruction but a jump or a return. */
static bool execute(machine *m, const struct bpf_insn *instruction)
{
    switch (BPF_CLASS(instruction->code)) {
    case BPF_LD:
        return load(m, instruction, &m->a);
    case BPF_LDX:
        return load(m, instruction, &m->x);
    case BPF_ALU:
        return compute(m, instruction);
    case BPF_MISC:
        if (BPF_MISCOP(instruction->code) == BPF_TAX)
            m->x = m->a;
        else
            m->a = m->x;
        return true;
    default:
        m->scratch[instruction->k] = instruction->code == BPF_ST ? m->a : m->x;
        m->written[instruction->k] = true;
        return true;
    }
}

static uint32_t jump_distance(const machine *m, const struct bpf_insn *instruction)
{
    unsigned operation = BPF_OP(instruction->code);
    if (operation == BPF_JA)
        return instruction->k;
    sx_expr taken = comparisons[operation >> 4](m->a, operand(m, instruction));
    return sx_branch(m->path, taken) ? instruction->jt : instruction->jf;
}

sx_expr interpret(sx_path *path, const filter *code, symbolic_packet input, unsigned max_loops)
{
    machine m = {.path = path, .input = input};
    m.a = m.x = word(&m, 0);
    for (uint32_t next = 0, loops = 0;;) {
        uint32_t at = next++;
        const struct bpf_insn *instruction = &code->bf_insns[at];
        sx_path_set_site(path, NULL, 0, at);
        if (BPF_CLASS(instruction->code) == BPF_RET)
            return BPF_RVAL(instruction->code) == BPF_A ? m.a : word(&m, instruction->k);
        if (BPF_CLASS(instruction->code) == BPF_JMP)
            next += jump_distance(&m, instruction);
        else if (!execute(&m, instruction))
            return word(&m, 0);
        if (next <= at && ++loops > max_loops)
            sx_give_up(path, "a path loops more often than --max-loops allows");
    }
}
