/* Proves claims about compiled arithmetic, and catches a slip in each. */
#include <stdlib.h>

#include <symexe/symexe.h>

#include "claims.h"

static const struct {
    const char *title;
    sx_property *property;
} claims[] = {
    {"every day within ten million of 1970 survives conversion to a date",
     dates_give_their_days_back},
    {"Montgomery's reduction divides by 2^32 modulo a prime", montgomery_reduction_divides_by_r},
    {"a conversion to half rounds each of the 2^32 floats correctly",
     halves_are_rounded_to_the_nearest},
};

int main(void)
{
    sx_context *cx = sx_context_new();
    bool as_expected = sx_set_options(cx, "max-faults=1") == SX_OK;
    for (size_t i = 0; i < sizeof claims / sizeof *claims; i++) {
        printf("== %s\n", claims[i].title);
        as_expected &= sx_prove(cx, claims[i].property, &(bool){false}) == SX_PROVED;
        sx_print_report(sx_get_report(cx), stdout);

        puts("-- with a slip");
        as_expected &= sx_prove(cx, claims[i].property, &(bool){true}) == SX_REFUTED;
        sx_print_report(sx_get_report(cx), stdout);
    }
    sx_context_free(cx);
    return as_expected ? EXIT_SUCCESS : EXIT_FAILURE;
}
