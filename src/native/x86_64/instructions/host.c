#include "native/x86_64/instructions/host.h"

#include <Zydis/Mnemonic.h>

#include "native/x86_64/flags.h"

void adopt_host_flags(machine *m, host_flags flags)
{
    flags_clear(m);
    flag_set(m, FLAG_CARRY, constant(flags.carry));
    flag_set(m, FLAG_PARITY, constant(flags.parity));
    flag_set(m, FLAG_ZERO, constant(flags.zero));
    flag_set(m, FLAG_SIGN, constant(flags.sign));
    flag_set(m, FLAG_OVERFLOW, constant(flags.overflow));
}

static bool host_has(host_feature feature)
{
    switch (feature) {
    case FEATURE_SSE3:
        return __builtin_cpu_supports("sse3");
    case FEATURE_SSE4_1:
        return __builtin_cpu_supports("sse4.1");
    case FEATURE_AVX:
        return __builtin_cpu_supports("avx");
    default:
        return true;
    }
}

void require_feature(machine *m, const instruction *self, host_feature feature)
{
    if (!host_has(feature))
        machine_give_up(m, "this processor lacks the instruction '%s'",
                        ZydisMnemonicGetString((ZydisMnemonic)self->mnemonic));
}

void require_masked(machine *m, uint64_t control, uint64_t exception_masks)
{
    if (~control & exception_masks)
        machine_give_up(
            m, "the code unmasks a floating-point exception, and signals are not supported");
}
