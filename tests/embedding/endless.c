#include "endless.h"

#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "compiled.h"

#define STALLED_SOCKET "stalled.sock"

/* A product of two 64-bit numbers takes about 6,000 gates. */
enum { LARGE_PRODUCTS = 50, HUGE_PRODUCTS = 170, LINKS = 500000 };

static void ask_forever(sx_path *path, void *unused)
{
    (void)unused;
    while (sx_branch(path, sx_lit(1)))
        continue;
}

static void grow_one_term(sx_path *path, void *unused)
{
    (void)unused;
    sx_expr x = sx_symbol(path, "x", SX_U32);
    while (sx_branch(path, sx_lit(1)))
        x = sx_udiv(sx_not(x), x);
}

static void branch_on_bits(sx_path *path, void *unused)
{
    (void)unused;
    sx_expr x = sx_symbol(path, "x", SX_U64);
    for (unsigned bit = 0; bit < 64; bit++)
        sx_branch(path, sx_extract(x, bit, 1));
}

static sx_expr build_chain(sx_path *path, int64_t seed)
{
    sx_expr chain = sx_symbol(path, "y", SX_U64);
    for (int64_t i = 1; i < LINKS && sx_branch(path, sx_lit(1)); i++)
        chain = sx_udiv(sx_lit(seed * LINKS + i), chain);
    return chain;
}

static void leave_garbage(sx_path *path, void *unused)
{
    (void)unused;
    build_chain(path, (int64_t)sx_enumerate(path, sx_symbol(path, "x", SX_U32)));
}

static void query_deep_term(sx_path *path, void *unused)
{
    (void)unused;
    sx_expr chain = build_chain(path, 1);
    for (int64_t value = 1000;; value++)
        sx_branch(path, sx_eq(chain, sx_lit(value)));
}

static void load_at_symbolic_offsets(sx_path *path, void *unused)
{
    (void)unused;
    enum { TABLE_BYTES = 4096 };
    sx_ptr table = sx_symbolic_bytes(path, "table", TABLE_BYTES);
    for (sx_expr at = sx_symbol(path, "at", SX_U16);;) {
        sx_expr offset = sx_zext(sx_and(at, sx_lit(TABLE_BYTES - 2)), 64);
        at = sx_load(path, sx_ptr_add(table, offset), SX_U16);
    }
}

/* The product of the primes 2^61 - 1 and 2^62 - 57. */
static void factor_large_number(sx_path *path, void *unused)
{
    (void)unused;
    sx_context *cx = sx_path_context(path);
    sx_expr product = sx_mul(sx_const(cx, 128, (UINT64_C(1) << 61) - 1),
                             sx_const(cx, 128, (UINT64_C(1) << 62) - 57));
    sx_expr a = sx_xor(sx_symbol(path, "a", SX_U64), sx_lit(0x5bd1e9955bd1e995));
    sx_expr b = sx_symbol(path, "b", SX_U64);
    sx_assert(path, sx_ne(sx_mul(sx_zext(a, 128), sx_zext(b, 128)), product), NULL);
}

static void invert_hash(sx_path *path, unsigned products)
{
    sx_expr x = sx_symbol(path, "x", SX_U64), y = sx_symbol(path, "y", SX_U64);
    for (unsigned i = 0; i < products; i++) {
        sx_expr product = sx_mul(sx_or(x, sx_lit(1)), y);
        y = x;
        x = sx_xor(product, sx_lshr(product, sx_lit(29)));
    }
    sx_assert(path, sx_ne(x, sx_lit(0x123456789abcdef1)), NULL);
}

static void invert_large_hash(sx_path *path, void *unused)
{
    (void)unused;
    invert_hash(path, LARGE_PRODUCTS);
}

static void invert_huge_hash(sx_path *path, void *unused)
{
    (void)unused;
    invert_hash(path, HUGE_PRODUCTS);
}

void factor_small_number(sx_path *path, void *unused)
{
    (void)unused;
    sx_expr a = sx_zext(sx_symbol(path, "a", SX_U16), 32);
    sx_expr b = sx_zext(sx_symbol(path, "b", SX_U16), 32);
    sx_expr choice = sx_symbol(path, "choice", SX_U8);
    bool first = sx_branch(path, sx_extract(choice, 0, 1));
    if (!sx_branch(path, sx_extract(choice, 1, 1)) || !first)
        return;
    sx_assert(path, sx_ne(sx_mul(a, b), sx_lit(INT64_C(509) * 1021)), NULL);
}

#define SOLVED_BY(backend) "solver.stages=rewrite,model,slice solver.backend=" backend

const endless_run endless_runs[] = {
    {"steps", "", ask_forever, NULL, 0},
    {"terms", "", grow_one_term, NULL, 200},
    {"collected-terms", "", leave_garbage, NULL, 0},
    {"deep-query", "", query_deep_term, NULL, 0},
    {"symbolic-loads", "", load_at_symbolic_offsets, NULL, 200},
    {"paths", "search=bfs", branch_on_bits, NULL, 200},
    {"cadical-hard", SOLVED_BY("cadical"), factor_large_number, NULL, 0},
    {"cadical-large", SOLVED_BY("cadical"), invert_large_hash, NULL, 260},
    {"cadical-huge", SOLVED_BY("cadical"), invert_huge_hash, NULL, 0},
    {"z3-hard", SOLVED_BY("z3"), factor_large_number, NULL, 0},
    {"z3-large", SOLVED_BY("z3"), invert_large_hash, NULL, 450},
    {"z3-huge", SOLVED_BY("z3"), invert_huge_hash, NULL, 0},
    {"workers-paths", "jobs=2 search=bfs", branch_on_bits, NULL, 0},
    {"workers-query", "jobs=2", invert_huge_hash, NULL, 0},
    {"stalled-cache", "solver.cache=redis+unix:" STALLED_SOCKET, factor_large_number, NULL, 0},
    {"native-loop", "", NULL, loop_concretely, 0},
    {"libc-strlen", "", NULL, loop_in_libc, 0},
    {"libc-memmove", "", NULL, loop_over_blocks, 0},
    {"real-call", "allow-calls=pause:i32()", NULL, wait_for_a_signal, 0},
    {"confirming", "confirm=native", NULL, hang_after_a_fault, 0},
    {"saved-frontier", "search=bfs out=results", branch_on_bits, NULL, 200},
    {NULL, NULL, NULL, NULL, 0},
};

const endless_run *endless_run_named(const char *name)
{
    const endless_run *run = endless_runs;
    while (run->name && strcmp(run->name, name) != 0)
        run++;
    return run->name ? run : NULL;
}

sx_context *endless_context(const endless_run *run)
{
    sx_context *cx = sx_context_new();
    sx_set_options(cx, "max-time=unlimited max-steps=unlimited solver.timeout=unlimited");
    if (sx_set_options(cx, run->options) == SX_OK && (run->body || sx_has_native_engine()))
        return cx;
    sx_context_free(cx);
    return NULL;
}

sx_verdict endless_start(sx_context *cx, const endless_run *run)
{
    return run->body ? sx_explore(cx, run->body, NULL) : sx_prove(cx, run->property, NULL);
}

bool has_gap(sx_context *cx, const char *words)
{
    const sx_report *report = sx_get_report(cx);
    for (size_t i = 0; i < report->gap_count; i++)
        if (strstr(report->gaps[i], words))
            return true;
    return false;
}

int open_stalled_server(void)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = STALLED_SOCKET};
    int server = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (bind(server, (struct sockaddr *)&address, sizeof address) == 0 &&
        listen(server, SOMAXCONN) == 0)
        return server;
    close(server);
    return -1;
}
