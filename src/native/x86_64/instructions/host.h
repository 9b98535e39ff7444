/* What the instructions that run on the real processor have in common. They run with the program's
 * control words, in which every exception is masked, and the host's are put back at once. */
#ifndef NATIVE_X86_64_INSTRUCTIONS_HOST_H
#define NATIVE_X86_64_INSTRUCTIONS_HOST_H

#include "native/x86_64/instruction.h"

#define SYMBOLIC_FLOAT "a symbolic floating-point operand was pinned to one value"

/* Assembly for a table of stubs of STUB_BYTES each. HOST_STUBS repeats some text with the symbol
 * `choice` counting from zero. HOST_DISPATCH runs the stub at the offset %[stub], and uses rcx. */
enum { STUB_BYTES = 32 };

/* clang-format off */
#define HOST_STUBS(count, text)                                                                    \
    ".set choice, 0\n"                                                                             \
    ".rept " #count "\n"                                                                           \
    "endbr64\n"                                                                                    \
    text "\n"                                                                                      \
    "jmp 2f\n"                                                                                     \
    ".balign 32\n"                                                                                 \
    ".set choice, choice + 1\n"                                                                    \
    ".endr\n"

#define HOST_DISPATCH(stubs)                                                                       \
    "lea 1f(%%rip), %%rcx\n"                                                                       \
    "add %%rcx, %[stub]\n"                                                                         \
    "jmp *%[stub]\n"                                                                               \
    ".balign 32\n"                                                                                 \
    "1:\n"                                                                                         \
    stubs                                                                                          \
    "2:\n"
/* clang-format on */

typedef struct {
    bool carry, parity, zero, sign, overflow;
} host_flags;

#define HOST_FLAG_OUTPUTS(f)                                                                       \
    "=@ccc"((f).carry), "=@ccp"((f).parity), "=@ccz"((f).zero), "=@ccs"((f).sign),                 \
        "=@cco"((f).overflow)

void adopt_host_flags(machine *m, host_flags flags);

typedef enum { FEATURE_BASELINE, FEATURE_SSE3, FEATURE_SSE4_1, FEATURE_AVX } host_feature;

/* Each gives up unless it holds. */
void require_feature(machine *m, const instruction *self, host_feature feature);
void require_masked(machine *m, uint64_t control, uint64_t exception_masks);

#endif
