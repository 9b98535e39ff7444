/* The few SSE instructions whose results differ from one processor to another, so that the real one
 * runs them, on pinned operands: approximate reciprocals, and dot products, which choose among NaNs
 * as they like. Each is assembled into a stub with fixed registers; no code is made at run time. */
#include "native/x86_64/instructions/float_status.h"
#include "native/x86_64/instructions/host.h"
#include "native/x86_64/instructions/rules.h"
#include "native/x86_64/instructions/vector.h"

/* A stub's target is xmm0, and its source xmm1. An instruction has one for each immediate. */
#define PLAIN(name) #name " %%xmm1, %%xmm0"
#define WITH_IMMEDIATE(name) #name " $choice, %%xmm1, %%xmm0"

/* The mnemonic, the form of its stubs, and their number. */
#define EACH_HOST_INSTRUCTION(X)                                                                   \
    X(RCPSS, PLAIN, 1)                                                                             \
    X(RCPPS, PLAIN, 1)                                                                             \
    X(RSQRTSS, PLAIN, 1)                                                                           \
    X(RSQRTPS, PLAIN, 1)                                                                           \
    X(DPPS, WITH_IMMEDIATE, 256)                                                                   \
    X(DPPD, WITH_IMMEDIATE, 64)

#define INDEX(name, ...) HOST_##name,
enum { EACH_HOST_INSTRUCTION(INDEX) };

#define STUB_RANGE(name, form, count) FIRST_##name, LAST_##name = FIRST_##name + (count)-1,
enum { EACH_HOST_INSTRUCTION(STUB_RANGE) };

#define STUBS_OF(name, form, count) {FIRST_##name, count},
static const struct {
    uint16_t first, count;
} stubs_of[] = {EACH_HOST_INSTRUCTION(STUBS_OF)};

typedef struct {
    uint64_t target[2], source[2];
    uint32_t mxcsr;
} host_registers;

#define STUBS(name, form, count) HOST_STUBS(count, form(name))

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
                       [stub] "+&r"(stub)
                     : [source] "m"(r->source)
                     : "rcx", "xmm0", "xmm1", "cc");
}

/* Pins only the bits that the instruction looks at. */
static void pin_operand(machine *m, xmm x, unsigned width, uint64_t out[2])
{
    out[0] = machine_pin(m, value_extract(m->pool, x.halves[0], 0, width < 64 ? width : 64),
                         SYMBOLIC_FLOAT);
    if (width == XMM_BITS)
        out[1] = machine_pin(m, x.halves[1], SYMBOLIC_FLOAT);
}

/* A mode in which the flags show what would have trapped. An unmasked underflow traps on any tiny
 * result, but a masked one is flagged for an exact result only when that is flushed. */
static uint32_t without_traps(uint32_t mxcsr)
{
    enum { UNDERFLOW_MASK = 0x800 };
    return mxcsr | MXCSR_MASKS | (mxcsr & UNDERFLOW_MASK ? 0 : FLUSH_TO_ZERO);
}

static void run(machine *m, const instruction *self)
{
    bool is_product = self->variant >= HOST_DPPS;
    if (is_product && !__builtin_cpu_supports("sse4.1"))
        machine_give_up(m, "this processor lacks the instructions 'dpps' and 'dppd'");
    host_registers r = {.mxcsr = without_traps(cpu_of(m)->mxcsr)};
    pin_operand(m, read_xmm(m, self, 1), self->operands[1].width, r.source);
    if (is_product)
        pin_operand(m, read_xmm(m, self, 0), XMM_BITS, r.target);
    run_stub(stubs_of[self->variant].first + self->immediate % stubs_of[self->variant].count, &r);
    raise_in_mxcsr(m, constant(r.mxcsr & MXCSR_FLAGS));
    xmm result = {{constant(r.target[0]), constant(r.target[1])}};
    if (self->width < XMM_BITS) {
        result = read_xmm(m, self, 0);
        lane_set(m->pool, &result, self->width, 0, constant(r.target[0] & low_mask(self->width)));
    }
    write_xmm(m, self, result);
}

#define HOST_RULE(name, ...) RULE(name, run, HOST_##name),

const instruction_rule vector_host_instructions[] = {
    EACH_HOST_INSTRUCTION(HOST_RULE) END_OF_RULES,
};
