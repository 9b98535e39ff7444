/* Proves that ntohl(htonl(x)) == x for every x. Change a mask to see a counterexample. */
#include <symexe/symexe.h>

static void round_trip(sx_path *path, void *user)
{
    (void)user;
    sx_expr x = sx_symbol(path, "x", SX_U32);
    sx_ptr wire = sx_alloc(path, "wire", sx_lit(4));
    sx_store(path, wire, SX_U32_BE, x); /* htonl, by byte order */
    sx_expr n = sx_load(path, wire, SX_U32);
    sx_expr back = sx_or(sx_and(sx_rotl(n, sx_lit(8)), sx_lit(0x00ff00ff)), /* ntohl, by masks */
                         sx_and(sx_rotr(n, sx_lit(8)), sx_lit(0xff00ff00)));
    sx_assert(path, sx_eq(back, x), "ntohl undoes htonl");
}

int main(void)
{
    sx_context *cx = sx_context_new();
    sx_verdict verdict = sx_explore(cx, round_trip, NULL);
    sx_print_report(sx_get_report(cx), stdout);
    sx_context_free(cx);
    return verdict != SX_PROVED;
}
