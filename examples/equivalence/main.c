/* Proves four pairs of compiled functions equal or inverse, and catches a slip in each. */
#include <arpa/inet.h>
#include <stdlib.h>

#include <symexe/symexe.h>

#include "routines.h"

#define F(function) ((sx_function)(function))

static const struct {
    const char *title, *signature;
    sx_verdict (*relation)(sx_context *, const char *, sx_function, sx_function);
    sx_function reference, right, wrong;
} claims[] = {
    {"ntohl undoes htonl", "u32(u32 word)", sx_inverse, F(htonl), F(ntohl),
     F(from_network_with_slip)},
    {"a branching popcount equals a bit-trick one", "u32(u32 word)", sx_equivalent,
     F(popcount_by_branches), F(popcount_by_tricks), F(popcount_with_slip)},
    {"a bitwise CRC step equals a table-driven one", "u32(u32 crc, u8 byte)", sx_equivalent,
     F(crc_step_by_bits), F(crc_step_by_table), F(crc_step_with_slip)},
    {"brighten at -O0 equals itself at -O3", "void(inout[count] pixels, u64 count=0..20, u8 gain)",
     sx_equivalent, F(brighten_at_O0), F(brighten_at_O3), F(brighten_with_slip)},
};

int main(void)
{
    make_crc_tables();
    sx_context *cx = sx_context_new();
    bool as_expected = true;
    for (size_t i = 0; i < sizeof claims / sizeof *claims; i++) {
        printf("== %s\n", claims[i].title);
        as_expected &= claims[i].relation(cx, claims[i].signature, claims[i].reference,
                                          claims[i].right) == SX_PROVED;
        sx_print_report(sx_get_report(cx), stdout);

        puts("-- with a slip");
        as_expected &= claims[i].relation(cx, claims[i].signature, claims[i].reference,
                                          claims[i].wrong) == SX_REFUTED;
        sx_print_report(sx_get_report(cx), stdout);
    }
    sx_context_free(cx);
    return as_expected ? EXIT_SUCCESS : EXIT_FAILURE;
}
