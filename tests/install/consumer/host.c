/* A host of the installed library. It needs the solver, and has a name that the library uses too.
 */
#include <symexe/symexe.h>

int map_find(void);
int map_find(void) { return 0; }

static void has_no_square_root(sx_path *path, void *user)
{
    sx_context *cx = user;
    sx_expr x = sx_symbol(path, "x", SX_U32);
    sx_assume(path, sx_ult(x, sx_const(cx, 32, 65536)));
    sx_assert(path, sx_ne(sx_mul(x, x), sx_const(cx, 32, UINT64_C(54321) * 54321)), "no root");
}

int main(void)
{
    sx_context *cx = sx_context_new();
    sx_explore(cx, has_no_square_root, cx);
    sx_print_report(sx_get_report(cx), stdout);
    printf("version %s, headers %s = %d.%d.%d\n", sx_version(), SX_VERSION, SX_VERSION_MAJOR,
           SX_VERSION_MINOR, SX_VERSION_PATCH);
    sx_context_free(cx);
    return map_find();
}
