#include "native/x86_64/instructions/features.h"

#include <cpuid.h>

#include "memory/interval.h"
#include "native/x86_64/instructions/operands.h"
#include "native/x86_64/instructions/rules.h"

#define EXTENDED_LEAVES 0x80000000U
#define EXTENDED_FEATURES (EXTENDED_LEAVES + 1)
#define LAST_EXTENDED_LEAF (EXTENDED_LEAVES + 8)
enum { BASIC_FEATURES = 1, STRUCTURED_FEATURES = 7, STATE_SIZES = 0xd };

/* Bits of a leaf's answer, which are the host's if the engine has a rule for the instruction. */
typedef struct {
    uint32_t leaf;
    register_number where;
    uint32_t bits;
    ZydisMnemonic needs;
} feature;

#define FEATURE(leaf, where, bits, name)                                                           \
    {                                                                                              \
        leaf, where, bits, ZYDIS_MNEMONIC_##name                                                   \
    }

/* What differs from core to core, as the topology and the caches may, is left out: a path must get
 * the same answers when it runs again. */
static const feature features[] = {
    FEATURE(BASIC_FEATURES, RAX, UINT32_MAX, CPUID), /* the family and model */
    FEATURE(BASIC_FEATURES, RBX, 0xff00, CPUID),     /* the size of a cache line */
    FEATURE(BASIC_FEATURES, RDX, 0x07808111, CPUID), /* what every x86-64 has, up to SSE2 */
    FEATURE(BASIC_FEATURES, RCX, bit_SSE3, HADDPS),
    FEATURE(BASIC_FEATURES, RCX, bit_PCLMUL, PCLMULQDQ),
    FEATURE(BASIC_FEATURES, RCX, bit_SSSE3, PSHUFB),
    FEATURE(BASIC_FEATURES, RCX, bit_FMA, VFMADD231PS),
    FEATURE(BASIC_FEATURES, RCX, bit_CMPXCHG16B, CMPXCHG16B),
    FEATURE(BASIC_FEATURES, RCX, bit_SSE4_1, PTEST),
    FEATURE(BASIC_FEATURES, RCX, bit_SSE4_2, PCMPISTRI),
    FEATURE(BASIC_FEATURES, RCX, bit_MOVBE, MOVBE),
    FEATURE(BASIC_FEATURES, RCX, bit_POPCNT, POPCNT),
    FEATURE(BASIC_FEATURES, RCX, bit_AES, AESENC),
    FEATURE(BASIC_FEATURES, RCX, bit_XSAVE, XSAVE),
    FEATURE(BASIC_FEATURES, RCX, bit_OSXSAVE, XGETBV),
    FEATURE(BASIC_FEATURES, RCX, bit_AVX, VZEROUPPER),
    FEATURE(BASIC_FEATURES, RCX, bit_F16C, VCVTPH2PS),
    FEATURE(BASIC_FEATURES, RCX, bit_RDRND, RDRAND),
    FEATURE(STRUCTURED_FEATURES, RBX, bit_BMI, ANDN),
    FEATURE(STRUCTURED_FEATURES, RBX, bit_AVX2, VPERMD),
    FEATURE(STRUCTURED_FEATURES, RBX, bit_BMI2, PDEP),
    FEATURE(STRUCTURED_FEATURES, RBX, bit_RDSEED, RDSEED),
    FEATURE(STRUCTURED_FEATURES, RBX, bit_ADX, ADCX),
    FEATURE(STRUCTURED_FEATURES, RBX, bit_SHA, SHA256RNDS2),
    FEATURE(STRUCTURED_FEATURES, RCX, bit_VAES, VAESENC),
    FEATURE(STRUCTURED_FEATURES, RCX, bit_VPCLMULQDQ, VPCLMULQDQ),
    FEATURE(EXTENDED_FEATURES, RCX, bit_LAHF_LM, LAHF),
    FEATURE(EXTENDED_FEATURES, RCX, bit_LZCNT, LZCNT),
    FEATURE(EXTENDED_FEATURES, RCX, bit_PRFCHW, PREFETCHW),
    FEATURE(STRUCTURED_FEATURES, RBX, 1 << 9, CPUID), /* rep movsb is fast */
    FEATURE(EXTENDED_FEATURES, RDX, 0x28100800,
            RDTSCP),                                 /* also syscall, no-execute and long mode */
    FEATURE(LAST_EXTENDED_LEAF, RAX, 0xffff, CPUID), /* the widths of addresses */
};

static void assume_features(machine *m)
{
    path_note_assumption(m->path, "the processor reports only the features that both this machine "
                                  "and the engine have, which leaves out AVX-512");
}

unsigned enabled_state(machine *m)
{
    assume_features(m);
    return STATE_X87 | STATE_SSE | (__builtin_cpu_supports("avx") ? STATE_AVX : 0);
}

static void describe_state(unsigned state, uint64_t subleaf, uint32_t *shown)
{
    if (subleaf == 0) {
        shown[RAX] = state;
        shown[RBX] = shown[RCX] = AVX_STATE_OFFSET + (state & STATE_AVX ? AVX_STATE_BYTES : 0);
    } else if (subleaf == 2 && state & STATE_AVX) {
        shown[RAX] = AVX_STATE_BYTES;
        shown[RBX] = AVX_STATE_OFFSET;
    }
}

/* The vendor and the brand. */
static bool has_name(uint32_t leaf)
{
    return leaf == 0 || leaf == EXTENDED_LEAVES ||
           (leaf >= EXTENDED_LEAVES + 2 && leaf <= EXTENDED_LEAVES + 4);
}

/* The four are in the order of register_number. */
static void work_out_answer(uint32_t leaf, uint64_t subleaf, unsigned state, uint32_t words[4])
{
    uint32_t host[4] = {0}, shown[4] = {0};
    __get_cpuid_count(leaf, 0, &host[RAX], &host[RBX], &host[RCX], &host[RDX]);
    for (const feature *f = features; f < features + COUNT_OF(features); f++)
        if (f->leaf == leaf && subleaf == 0 && rule_find(f->needs, false))
            shown[f->where] |= host[f->where] & f->bits;
    if (leaf == STATE_SIZES && host[RAX])
        describe_state(state, subleaf, shown);
    if (leaf == 0 || leaf == EXTENDED_LEAVES)
        host[RAX] = (uint32_t)lesser(host[RAX], leaf ? LAST_EXTENDED_LEAF : STATE_SIZES);
    for (unsigned number = RAX; number <= RBX; number++)
        words[number] = has_name(leaf) ? host[number] : shown[number];
}

/* Answers are kept, since a hypervisor takes microseconds for each. The other notes have addresses
 * for keys, so the top bit keeps these apart. */
static void identify(machine *m, const instruction *self)
{
    enum { KEPT_LEAVES = 64 };
    static const char symbolic[] = "cpuid was asked a symbolic question";
    (void)self;
    uint32_t leaf = (uint32_t)machine_pin(m, read_register(m, RAX, 32), symbolic), words[4];
    uint64_t subleaf = leaf == STRUCTURED_FEATURES || leaf == STATE_SIZES
                           ? machine_pin(m, read_register(m, RCX, 32), symbolic)
                           : 0;
    unsigned state = enabled_state(m);
    map *notes = machine_code_notes(m);
    uint64_t key = sign_bit(64) | (uint64_t)leaf << 16 | subleaf << 2;
    bool is_kept = leaf % EXTENDED_LEAVES < KEPT_LEAVES && subleaf < KEPT_LEAVES,
         is_known = is_kept;
    for (unsigned number = RAX; is_known && number <= RBX; number++) {
        const uint64_t *known = map_find(notes, key + number);
        is_known = known != NULL;
        words[number] = known ? (uint32_t)*known : 0;
    }
    if (!is_known)
        work_out_answer(leaf, subleaf, state, words);
    for (unsigned number = RAX; number <= RBX; number++) {
        if (is_kept && !is_known)
            map_set(m->pool->heap, notes, key + number, words[number]);
        cpu_of(m)->registers[number] = constant(words[number]);
    }
}

static void read_enabled_state(machine *m, const instruction *self)
{
    (void)self;
    if (machine_pin(m, read_register(m, RCX, 32), "xgetbv was asked a symbolic question"))
        machine_give_up(m, "xgetbv is supported only for XCR0");
    cpu_of(m)->registers[RAX] = constant(enabled_state(m));
    cpu_of(m)->registers[RDX] = constant(0);
}

const instruction_rule feature_instructions[] = {
    RULE(CPUID, identify),
    RULE(XGETBV, read_enabled_state),
    END_OF_RULES,
};
