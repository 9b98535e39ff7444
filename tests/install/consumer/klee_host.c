/* The search of host.c in plain C, as a harness for KLEE. */
#include <klee/klee.h>
#include <symexe/symexe.h>

static void has_no_square_root(void *unused)
{
    (void)unused;
    uint32_t x = sx_any_u16("x");
    klee_assert(x * x != 54321U * 54321U);
}

int main(void)
{
    sx_context *cx = sx_context_new();
    sx_prove(cx, has_no_square_root, NULL);
    sx_print_report(sx_get_report(cx), stdout);
    sx_context_free(cx);
    return 0;
}
