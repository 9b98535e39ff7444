/* SSE floating point, run by the real processor on pinned
 * operands. Only the instructions listed here can run: each is assembled into a stub with fixed
 * registers, so no code is made at run time. */
#include "native/x86_64/instructions/host.h"
#include "native/x86_64/instructions/operands.h"
#include "native/x86_64/instructions/rules.h"
#include "native/x86_64/instructions/vector.h"

/* A stub's target is xmm0 or rax, and its source xmm1 or rax. An instruction has a stub for each
 * `choice`: its immediate, or else whether its integer operand has 64 bits. */
#define PLAIN(name) #name " %%xmm1, %%xmm0"
#define WITH_IMMEDIATE(name) #name " $choice, %%xmm1, %%xmm0"
#define WITH_PREDICATE(name)                                                                       \
    ".if choice < 8\n" WITH_IMMEDIATE(name) "\n.else\nv" WITH_IMMEDIATE(name) ", %%xmm0\n.endif"
#define BY_WIDTH(narrow, wide) ".if choice\n" wide "\n.else\n" narrow "\n.endif"
#define TO_INTEGER(name) BY_WIDTH(#name " %%xmm1, %%eax", #name " %%xmm1, %%rax")
#define FROM_INTEGER(name) BY_WIDTH(#name " %%eax, %%xmm0", #name " %%rax, %%xmm0")

#define ON_EACH_FORMAT(X, name, ...)                                                               \
    X(name##SS, __VA_ARGS__)                                                                       \
    X(name##SD, __VA_ARGS__) X(name##PS, __VA_ARGS__) X(name##PD, __VA_ARGS__)

/* clang-format off */
/* The mnemonic, the form of its stubs, their number, the feature it needs, and its handler. */
#define EACH_HOST_INSTRUCTION(X)                                                                   \
    ON_EACH_FORMAT(X, ADD, PLAIN, 1, BASELINE, compute_floats)                                     \
    ON_EACH_FORMAT(X, SUB, PLAIN, 1, BASELINE, compute_floats)                                     \
    ON_EACH_FORMAT(X, MUL, PLAIN, 1, BASELINE, compute_floats)                                     \
    ON_EACH_FORMAT(X, DIV, PLAIN, 1, BASELINE, compute_floats)                                     \
    ON_EACH_FORMAT(X, MIN, PLAIN, 1, BASELINE, compute_floats)                                     \
    ON_EACH_FORMAT(X, MAX, PLAIN, 1, BASELINE, compute_floats)                                     \
    ON_EACH_FORMAT(X, SQRT, PLAIN, 1, BASELINE, convert_floats)                                    \
    ON_EACH_FORMAT(X, CMP, WITH_PREDICATE, 32, BASELINE, compute_floats)                            \
    ON_EACH_FORMAT(X, ROUND, WITH_IMMEDIATE, 16, SSE4_1, convert_floats)                           \
    X(RCPSS, PLAIN, 1, BASELINE, convert_floats)                                                   \
    X(RCPPS, PLAIN, 1, BASELINE, convert_floats)                                                   \
    X(RSQRTSS, PLAIN, 1, BASELINE, convert_floats)                                                 \
    X(RSQRTPS, PLAIN, 1, BASELINE, convert_floats)                                                 \
    X(COMISS, PLAIN, 1, BASELINE, compare_floats)                                                  \
    X(COMISD, PLAIN, 1, BASELINE, compare_floats)                                                  \
    X(UCOMISS, PLAIN, 1, BASELINE, compare_floats)                                                 \
    X(UCOMISD, PLAIN, 1, BASELINE, compare_floats)                                                 \
    X(CVTSI2SS, FROM_INTEGER, 2, BASELINE, convert_floats)                                         \
    X(CVTSI2SD, FROM_INTEGER, 2, BASELINE, convert_floats)                                         \
    X(CVTSS2SI, TO_INTEGER, 2, BASELINE, convert_floats)                                           \
    X(CVTSD2SI, TO_INTEGER, 2, BASELINE, convert_floats)                                           \
    X(CVTTSS2SI, TO_INTEGER, 2, BASELINE, convert_floats)                                          \
    X(CVTTSD2SI, TO_INTEGER, 2, BASELINE, convert_floats)                                          \
    X(CVTSS2SD, PLAIN, 1, BASELINE, convert_floats)                                                \
    X(CVTSD2SS, PLAIN, 1, BASELINE, convert_floats)                                                \
    X(CVTPS2PD, PLAIN, 1, BASELINE, convert_floats)                                                \
    X(CVTPD2PS, PLAIN, 1, BASELINE, convert_floats)                                                \
    X(CVTDQ2PS, PLAIN, 1, BASELINE, convert_floats)                                                \
    X(CVTDQ2PD, PLAIN, 1, BASELINE, convert_floats)                                                \
    X(CVTPS2DQ, PLAIN, 1, BASELINE, convert_floats)                                                \
    X(CVTPD2DQ, PLAIN, 1, BASELINE, convert_floats)                                                \
    X(CVTTPS2DQ, PLAIN, 1, BASELINE, convert_floats)                                               \
    X(CVTTPD2DQ, PLAIN, 1, BASELINE, convert_floats)                                               \
    X(ADDSUBPS, PLAIN, 1, SSE3, compute_floats)                                                    \
    X(ADDSUBPD, PLAIN, 1, SSE3, compute_floats)                                                    \
    X(HADDPS, PLAIN, 1, SSE3, compute_floats)                                                      \
    X(HADDPD, PLAIN, 1, SSE3, compute_floats)                                                      \
    X(HSUBPS, PLAIN, 1, SSE3, compute_floats)                                                      \
    X(HSUBPD, PLAIN, 1, SSE3, compute_floats)                                                      \
    X(DPPS, WITH_IMMEDIATE, 256, SSE4_1, compute_floats)                                           \
    X(DPPD, WITH_IMMEDIATE, 64, SSE4_1, compute_floats)
/* clang-format on */

#define INDEX(name, ...) HOST_##name,
enum { EACH_HOST_INSTRUCTION(INDEX) };

#define STUB_RANGE(name, form, count, ...) FIRST_##name, LAST_##name = FIRST_##name + (count)-1,
enum { EACH_HOST_INSTRUCTION(STUB_RANGE) };

typedef struct {
    uint16_t first_stub, stub_count;
    host_feature feature;
} host_instruction;

#define DESCRIPTION(name, form, count, feature, handler) {FIRST_##name, count, FEATURE_##feature},
static const host_instruction host_instructions[] = {EACH_HOST_INSTRUCTION(DESCRIPTION)};

typedef struct {
    uint64_t target[2], source[2], integer;
    uint32_t mxcsr;
    host_flags flags;
} host_registers;

#define STUBS(name, form, count, ...) HOST_STUBS(count, form(name))

static __attribute__((noinline)) void run_stub(size_t stub, host_registers *r)
{
    uint32_t own_mxcsr;
    stub *= STUB_BYTES;
    __asm__ volatile("stmxcsr %[own]\n"
                     "ldmxcsr %[mxcsr]\n"
                     "movdqu %[target], %%xmm0\n"
                     "movdqu %[source], %%xmm1\n" HOST_DISPATCH(
                         EACH_HOST_INSTRUCTION(STUBS)) "movdqu %%xmm0, %[target]\n"
                                                       "stmxcsr %[mxcsr]\n"
                                                       "ldmxcsr %[own]\n"
                     : [own] "=m"(own_mxcsr), [mxcsr] "+m"(r->mxcsr), [target] "+m"(r->target),
                       "+a"(r->integer), [stub] "+&r"(stub), HOST_FLAG_OUTPUTS(r->flags)
                     : [source] "m"(r->source)
                     : "rcx", "xmm0", "xmm1");
}

/* Pins only the bits that the instruction looks at. */
static void pin_operand(machine *m, xmm x, unsigned width, const char *reason, uint64_t out[2])
{
    out[0] =
        machine_pin(m, value_extract(m->pool, x.halves[0], 0, width < 64 ? width : 64), reason);
    if (width == XMM_BITS)
        out[1] = machine_pin(m, x.halves[1], reason);
}

static unsigned choice_of(const instruction *self)
{
    /* Only AVX has more than eight predicates. */
    if (self->variant >= HOST_CMPSS && self->variant <= HOST_CMPPD &&
        self->encoding == ENCODING_LEGACY)
        return self->immediate % 8;
    if (self->operands[2].kind == OPERAND_IMMEDIATE)
        return (uint8_t)self->immediate;
    return self->operands[self->operands[0].kind == OPERAND_REGISTER ? 0 : 1].width == 64;
}

enum { READS_TARGET = 1 };

enum { MASK_SHIFT = 7, UNDERFLOW_MASK = 0x800, FLUSH_TO_ZERO = 0x8000 };

/* A mode in which the flags show what would have trapped. An unmasked underflow traps on any tiny
 * result, but a masked one is flagged for an exact result only when that is flushed. */
static uint32_t without_traps(uint32_t mxcsr)
{
    return (mxcsr & ~(uint32_t)MXCSR_FLAGS) | MXCSR_MASKS |
           (mxcsr & UNDERFLOW_MASK ? 0 : FLUSH_TO_ZERO);
}

static host_registers run(machine *m, const instruction *self, unsigned how)
{
    const host_instruction *host = &host_instructions[self->variant];
    require_feature(m, self, self->encoding == ENCODING_LEGACY ? host->feature : FEATURE_AVX);
    host_registers r = {.mxcsr = without_traps(cpu_of(m)->mxcsr)};
    xmm source = read_xmm(m, self, 1);
    pin_operand(m, source, self->operands[1].width, SYMBOLIC_FLOAT, r.source);
    if (how & READS_TARGET)
        pin_operand(m, read_xmm(m, self, 0), self->width, SYMBOLIC_FLOAT, r.target);
    r.integer = r.source[0];
    run_stub(host->first_stub + choice_of(self) % host->stub_count, &r);
    uint32_t raised = r.mxcsr & MXCSR_FLAGS;
    require_masked(m, cpu_of(m)->mxcsr, raised << MASK_SHIFT);
    cpu_of(m)->mxcsr |= raised;
    return r;
}

static void run_and_write(machine *m, const instruction *self, unsigned how)
{
    host_registers r = run(m, self, how);
    if (self->operands[0].kind == OPERAND_REGISTER) {
        write_operand(m, self, 0, constant(r.integer));
        return;
    }
    xmm result = {{constant(r.target[0]), constant(r.target[1])}};
    if (self->width < XMM_BITS) {
        result = read_xmm(m, self, 0);
        lane_set(m->pool, &result, self->width, 0, constant(r.target[0] & low_mask(self->width)));
    }
    write_xmm(m, self, result);
}

static void compute_floats(machine *m, const instruction *self)
{
    run_and_write(m, self, READS_TARGET);
}
static void convert_floats(machine *m, const instruction *self) { run_and_write(m, self, 0); }

static void compare_floats(machine *m, const instruction *self)
{
    adopt_host_flags(m, run(m, self, READS_TARGET).flags);
}

static void load_mxcsr(machine *m, const instruction *self)
{
    uint64_t mxcsr = machine_pin(m, read_operand(m, self, 0), SYMBOLIC_FLOAT);
    if (mxcsr > UINT16_MAX)
        machine_fault(m, FAULT_TRAP, "ldmxcsr sets a reserved bit");
    require_masked(m, mxcsr, MXCSR_MASKS);
    cpu_of(m)->mxcsr = (uint32_t)mxcsr;
}

static void store_mxcsr(machine *m, const instruction *self)
{
    write_operand(m, self, 0, constant(cpu_of(m)->mxcsr));
}

#define HOST_RULE(name, form, count, feature, handler) RULE(name, handler, HOST_##name),

const instruction_rule vector_host_instructions[] = {
    RULE(LDMXCSR, load_mxcsr),
    RULE(STMXCSR, store_mxcsr),
    EACH_HOST_INSTRUCTION(HOST_RULE) END_OF_RULES,
};
