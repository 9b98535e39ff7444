/* What the instructions that run on the real processor have in common. They run with the program's
 * control words, in which every exception is masked, and the host's are put back at once. */
#ifndef NATIVE_X86_64_INSTRUCTIONS_HOST_H
#define NATIVE_X86_64_INSTRUCTIONS_HOST_H

#define SYMBOLIC_FLOAT "a symbolic operand of a rare floating-point instruction was pinned"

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

#endif
