/* Every function gets every sort of bad handle in each of its places. */
#include "api/fixture.h"

typedef struct {
    sx_path *path;
    sx_expr bit, byte, word, other_word;
    sx_ptr p, q;
    const sx_input *seed;
} arguments;

enum { PATH = 1, BIT = 2, BYTE = 4, WORD = 8, OTHER_WORD = 16, P = 32, Q = 64, PLACES_END = 128 };

#define BINARY(X, function) X(function, WORD | OTHER_WORD, a->word, a->other_word)

/* clang-format off */
/* Each function, the places that it must check, and its arguments. */
#define CALLS(X)                                                                                   \
    BINARY(X, sx_add) BINARY(X, sx_sub) BINARY(X, sx_mul) BINARY(X, sx_udiv) BINARY(X, sx_urem)    \
    BINARY(X, sx_sdiv) BINARY(X, sx_srem) BINARY(X, sx_and) BINARY(X, sx_or) BINARY(X, sx_xor)     \
    BINARY(X, sx_shl) BINARY(X, sx_lshr) BINARY(X, sx_ashr) BINARY(X, sx_rotl) BINARY(X, sx_rotr)  \
    BINARY(X, sx_eq) BINARY(X, sx_ne) BINARY(X, sx_ult) BINARY(X, sx_ule) BINARY(X, sx_ugt)        \
    BINARY(X, sx_uge) BINARY(X, sx_slt) BINARY(X, sx_sle) BINARY(X, sx_sgt) BINARY(X, sx_sge)      \
    BINARY(X, sx_concat)                                                                           \
    X(sx_neg, WORD, a->word)                                                                       \
    X(sx_not, WORD, a->word)                                                                       \
    X(sx_bswap, WORD, a->word)                                                                     \
    X(sx_zext, WORD, a->word, 65)                                                                  \
    X(sx_sext, WORD, a->word, 65)                                                                  \
    X(sx_trunc, WORD, a->word, 1)                                                                  \
    X(sx_extract, WORD, a->word, 1, 1)                                                             \
    X(sx_width, WORD, a->word)                                                                     \
    X(sx_as_const, WORD, a->word, NULL)                                                            \
    X(sx_as_const_words, WORD, a->word, NULL)                                                      \
    X(sx_expr_format, WORD, a->word, NULL, 0)                                                      \
    X(sx_ite, BIT | WORD | OTHER_WORD, a->bit, a->word, a->other_word)                             \
    X(sx_symbol, PATH, a->path, "x", SX_U8)                                                        \
    X(sx_assume, PATH | BIT, a->path, a->bit)                                                      \
    X(sx_assert, PATH | BIT, a->path, a->bit, NULL)                                                \
    X(sx_check, PATH | BIT, a->path, a->bit, "kind", NULL)                                         \
    X(sx_give_up, PATH, a->path, NULL)                                                             \
    X(sx_query, PATH | BIT, a->path, a->bit)                                                       \
    X(sx_example, PATH | WORD, a->path, a->word)                                                   \
    X(sx_concretize, PATH | WORD, a->path, a->word)                                                \
    X(sx_path_input, PATH, a->path)                                                                \
    X(sx_path_set_site, PATH, a->path, "file", 1, 1)                                               \
    X(sx_path_set_data, PATH, a->path, NULL)                                                       \
    X(sx_path_data, PATH, a->path)                                                                 \
    X(sx_fork, PATH | BIT, a->path, a->bit)                                                        \
    X(sx_path_finish, PATH, a->path)                                                               \
    X(sx_path_drop, PATH, a->path)                                                                 \
    X(sx_path_follow, PATH, a->path, a->seed)                                                      \
    X(sx_schedule, PATH, a->path)                                                                  \
    X(sx_branch, PATH | BIT, a->path, a->bit)                                                      \
    X(sx_enumerate, PATH | WORD, a->path, a->word)                                                 \
    X(sx_choose, PATH, a->path, "choice", 2)                                                       \
    X(sx_alloc, PATH | WORD, a->path, "object", a->word)                                           \
    X(sx_alloc_uninitialized, PATH | WORD, a->path, "object", a->word)                             \
    X(sx_alloc_copy, PATH, a->path, "object", "x", 1)                                              \
    X(sx_symbolic_bytes, PATH, a->path, "bytes", 1)                                                \
    X(sx_symbolic_buffer, PATH, a->path, "bytes", 1, 2)                                            \
    X(sx_make_symbolic, PATH | P, a->path, "bytes", a->p, 1)                                       \
    X(sx_make_read_only, PATH | P, a->path, a->p)                                                  \
    X(sx_free, PATH | P, a->path, a->p)                                                            \
    X(sx_ptr_add, P | WORD, a->p, a->word)                                                         \
    X(sx_ptr_ite, BIT | P | Q, a->bit, a->p, a->q)                                                 \
    X(sx_ptr_narrow, PATH | P | WORD, a->path, a->p, a->word)                                      \
    X(sx_ptr_diff, PATH | P | Q, a->path, a->p, a->q)                                              \
    X(sx_ptr_lt, PATH | P | Q, a->path, a->p, a->q)                                                \
    X(sx_ptr_le, PATH | P | Q, a->path, a->p, a->q)                                                \
    X(sx_ptr_eq, PATH | P | Q, a->path, a->p, a->q)                                                \
    X(sx_ptr_to_int, PATH | P, a->path, a->p)                                                      \
    X(sx_ptr_from_int, PATH | WORD, a->path, a->word)                                              \
    X(sx_bounds_size, P, a->p.bounds)                                                              \
    X(sx_in_bounds, PATH | P | WORD, a->path, a->p, a->word)                                       \
    X(sx_ptr_writable, PATH | P | WORD, a->path, a->p, a->word)                                    \
    X(sx_ptr_same_object, PATH | P | Q, a->path, a->p, a->q)                                       \
    X(sx_ptr_overlap, PATH | P | Q | WORD, a->path, a->p, a->word, a->q, a->word)                  \
    X(sx_load, PATH | P, a->path, a->p, SX_U8)                                                     \
    X(sx_store, PATH | P | BYTE, a->path, a->p, SX_U8, a->byte)                                    \
    X(sx_load_ptr, PATH | P, a->path, a->p)                                                        \
    X(sx_store_ptr, PATH | P | Q, a->path, a->p, a->q)                                             \
    X(sx_copy, PATH | P | Q | WORD, a->path, a->p, a->q, a->word)                                  \
    X(sx_fill, PATH | P | BYTE | WORD, a->path, a->p, a->byte, a->word)                            \
    X(sx_compute, PATH | WORD | OTHER_WORD, a->path, SX_U64, a->word, SX_ADD, a->other_word)       \
    X(sx_overflows, WORD | OTHER_WORD, SX_U64, a->word, SX_SHL, a->other_word)                     \
    X(sx_cast, PATH | BYTE, a->path, a->byte, SX_U8, SX_U16)
/* clang-format on */

#define DEFINE(function, places, ...)                                                              \
    static void call_##function(const arguments *a) { (void)function(__VA_ARGS__); }
CALLS(DEFINE)

typedef struct {
    const char *name;
    unsigned places;
    void (*call)(const arguments *a);
} function;

#define LIST(function, places, ...) {#function, places, call_##function},
static const function functions[] = {CALLS(LIST)};

static arguments arguments_of(sx_path *path)
{
    arguments a = {.path = path, .byte = sx_symbol(path, "byte", SX_U8)};
    a.bit = sx_trunc(a.byte, 1);
    a.word = sx_zext(a.byte, 64);
    a.other_word = sx_not(a.word);
    a.p = sx_alloc(path, "p", sx_lit(512));
    a.q = sx_ptr_add(a.p, sx_lit(8));
    return a;
}

static arguments mixed(arguments good, const arguments *bad, unsigned place)
{
    good.path = place == PATH ? bad->path : good.path;
    good.bit = place == BIT ? bad->bit : good.bit;
    good.byte = place == BYTE ? bad->byte : good.byte;
    good.word = place == WORD ? bad->word : good.word;
    good.other_word = place == OTHER_WORD ? bad->other_word : good.other_word;
    good.p = place == P ? bad->p : good.p;
    good.q = place == Q ? bad->q : good.q;
    return good;
}

typedef struct {
    arguments (*make)(sx_context *cx, sx_context *other);
    const char *cause;
    bool needs_company; /* alone, such a handle is good, or has no context to tell */
} flaw;

static void try_in_every_place(sx_context *cx, flaw bad_kind)
{
    sx_context *other = sx_context_new();
    sx_input *seed = sx_input_from_bytes(cx, NULL, 0);
    for (const function *f = functions; f < functions + COUNT_OF(functions); f++) {
        for (unsigned place = 1; place < PLACES_END; place *= 2) {
            if (!(f->places & place))
                continue;
            arguments bad = bad_kind.make(cx, other);
            arguments a = mixed(arguments_of(sx_path_new(cx)), &bad, place);
            a.seed = seed;
            bool alone = f->places == place && bad_kind.needs_company;
            bool is_null = !bad.path && (place == P || place == Q);
            if (!is_null && !(alone && bad.path))
                f->call(&a);
            if (!alone && !is_null)
                assert_refused(cx, f->name, bad_kind.cause);
            assert_int_equal(sx_error(cx), SX_OK);
            sx_reset(cx);
            sx_reset(other);
        }
    }
    sx_input_free(seed);
    sx_context_free(other);
}

static arguments zeroed(sx_context *cx, sx_context *other)
{
    assert_ptr_not_equal(cx, other);
    return (arguments){0};
}

static arguments from_before_reset(sx_context *cx, sx_context *other)
{
    (void)other;
    arguments a = arguments_of(sx_path_new(cx));
    sx_reset(cx);
    return a;
}

static void keep_arguments(sx_path *path, void *kept) { *(arguments *)kept = arguments_of(path); }

static arguments from_earlier_run(sx_context *cx, sx_context *other)
{
    (void)other;
    arguments a;
    assert_int_equal(sx_explore(cx, keep_arguments, &a), SX_PROVED);
    return a;
}

static arguments from_other_context(sx_context *cx, sx_context *other)
{
    (void)cx;
    return arguments_of(sx_path_new(other));
}

static arguments from_other_path(sx_context *cx, sx_context *other)
{
    (void)other;
    return arguments_of(sx_path_new(cx));
}

static void null_handles(void **state) { try_in_every_place(*state, (flaw){zeroed, "null", true}); }

static void stale_handles(void **state)
{
    try_in_every_place(*state, (flaw){from_before_reset, "stale", false});
    try_in_every_place(*state, (flaw){from_earlier_run, "stale", false});
}

static void foreign_handles(void **state)
{
    try_in_every_place(*state, (flaw){from_other_context, "another context", true});
    try_in_every_place(*state, (flaw){from_other_path, "another path", true});
}

typedef struct {
    const function *f;
    unsigned place;
    arguments earlier;
} reuse;

/* Its second run uses a handle of its first. */
static void reuse_handle(sx_path *path, void *user)
{
    reuse *r = user;
    arguments a = arguments_of(path);
    if (sx_branch(path, a.bit)) {
        r->earlier = a;
        return;
    }
    a = mixed(a, &r->earlier, r->place);
    r->f->call(&a);
}

static void a_body_cannot_keep_handles_between_its_runs(void **state)
{
    for (const function *f = functions; f < functions + COUNT_OF(functions); f++) {
        for (unsigned place = 1; place < PLACES_END; place *= 2) {
            if (!(f->places & place) || (f->call == call_sx_fork && place != PATH))
                continue;
            assert_int_equal(sx_explore(*state, reuse_handle, &(reuse){.f = f, .place = place}),
                             SX_INVALID);
            assert_refused(*state, f->name, "stale");
        }
    }
}

static void a_dead_path_is_inert(void **state)
{
    sx_context *cx = *state;
    sx_input *seed = sx_input_from_bytes(cx, NULL, 0);
    set_options(cx, "check.unsigned-wrap=fault check.leak=fault");
    for (const function *f = functions; f < functions + COUNT_OF(functions); f++) {
        arguments a = arguments_of(sx_path_new(cx));
        a.seed = seed;
        assert_false(sx_assume(a.path, sx_lit(0)));
        f->call(&a);
        const sx_report *report = sx_get_report(cx);
        assert_int_equal(sx_error(cx), SX_OK);
        assert_int_equal(report->fault_count + report->paths + report->gap_count, 0);
        sx_reset(cx);
    }
    sx_input_free(seed);

    arguments a = arguments_of(sx_path_new(cx));
    sx_assume(a.path, sx_lit(0));
    sx_sides sides = sx_fork(a.path, a.bit);
    assert_true(!sides.if_true && !sides.if_false && !sx_path_input(a.path));
    assert_false(sx_path_alive(a.path) || sx_assert(a.path, sx_lit(1), NULL));
    assert_int_equal(sx_query(a.path, sx_lit(1)), SX_UNDECIDED);
    assert_int_equal(sx_example(a.path, sx_lit(5)), 0);
    assert_int_equal(constant_value(sx_symbol(a.path, "x", SX_U32)), 0);
    assert_int_equal(constant_value(sx_cast(a.path, a.byte, SX_U8, SX_U16)), 0);
    assert_int_equal(sx_width(sx_load(a.path, sx_alloc(a.path, "p", a.word), SX_U16)), 16);
}

static void other_bad_arguments(void **state)
{
    sx_context *cx = *state;
    arguments a = arguments_of(sx_path_new(cx));
    sx_expr wide = sx_zext(a.word, 65);
#define REFUSED(function, cause, ...)                                                              \
    (void)function(__VA_ARGS__);                                                                   \
    assert_refused(cx, #function, cause)
    REFUSED(sx_symbol, "the name is null", a.path, NULL, SX_U8);
    REFUSED(sx_symbol, "32 is not a number type", a.path, "x", (sx_type)32);
    REFUSED(sx_alloc, "the name is empty", a.path, "", a.word);
    REFUSED(sx_alloc, "the size has 8 bits", a.path, "p", a.byte);
    REFUSED(sx_alloc, "does not fit", a.path, "p", sx_lit(-1));
    REFUSED(sx_alloc_copy, "the bytes are null", a.path, "p", NULL, 1);
    REFUSED(sx_symbolic_bytes, "the name is null", a.path, NULL, 1);
    REFUSED(sx_symbolic_buffer, "the least size", a.path, "p", 2, 1);
    REFUSED(sx_make_symbolic, "the name is null", a.path, NULL, a.p, 1);
    REFUSED(sx_assume, "the condition has 8 bits", a.path, a.byte);
    REFUSED(sx_fork, "the condition has 8 bits", a.path, a.byte);
    REFUSED(sx_check, "the kind is null", a.path, a.bit, NULL, NULL);
    REFUSED(sx_example, "64 at most", a.path, wide);
    REFUSED(sx_concretize, "64 at most", a.path, wide);
    REFUSED(sx_enumerate, "64 at most", a.path, wide);
    REFUSED(sx_choose, "the count is 0", a.path, "choice", 0);
    REFUSED(sx_path_follow, "the seed is null", a.path, NULL);
    REFUSED(sx_load, "not a number type", a.path, a.p, SX_PTR);
    REFUSED(sx_load, "null", a.path, (sx_ptr){.bounds = a.p.bounds}, SX_U8);
    REFUSED(sx_load, "not valid", a.path, (sx_ptr){{a.word.owner_, a.word.id_}, a.word}, SX_U8);
    REFUSED(sx_not, "not a value", (sx_expr){a.p.bounds.owner_, a.p.bounds.id_});
    REFUSED(sx_store, "mismatched widths", a.path, a.p, SX_U16, a.byte);
    REFUSED(sx_fill, "the byte has 64 bits", a.path, a.p, a.word, a.word);
    REFUSED(sx_ptr_add, "mismatched widths", a.p, a.byte);
    REFUSED(sx_ptr_from_int, "mismatched widths", a.path, a.byte);
    REFUSED(sx_compute, "not an operator", a.path, SX_U8, a.byte, (sx_operator)0, a.byte);
    REFUSED(sx_compute, "as a signed number", a.path, SX_I8, a.byte, SX_ADD, sx_lit(128));
    REFUSED(sx_overflows, "not a number type", SX_VOID, a.byte, SX_ADD, a.byte);
    REFUSED(sx_cast, "mismatched widths", a.path, a.byte, SX_U16, SX_U8);
    REFUSED(sx_input_from_bytes, "the bytes are null", cx, NULL, 1);
    REFUSED(sx_input_load, "null", cx, NULL);
    sx_path_finish(a.path);
    assert_int_equal(sx_get_report(cx)->verdict, SX_INVALID);
    REFUSED(sx_explore, "the body is null", cx, NULL, NULL);
    REFUSED(sx_replay, "the input is null", cx, keep_arguments, &a, NULL);
    REFUSED(sx_flip, "the input is null", cx, keep_arguments, &a, NULL);
}

static void a_null_context_is_never_a_crash(void **state)
{
    (void)state;
    sx_context_free(NULL);
    sx_reset(NULL);
    sx_clear_error(NULL);
    sx_fail(NULL, "x");
    sx_interrupt(NULL);
    sx_set_unwind(NULL, false);
    assert_int_equal(sx_set_option(NULL, "seed", "1"), SX_ERROR_ARGUMENT);
    assert_int_equal(sx_set_options(NULL, "seed=1"), SX_ERROR_ARGUMENT);
    assert_int_equal(sx_load_options(NULL, "file"), SX_ERROR_ARGUMENT);
    assert_int_equal(sx_set_callbacks(NULL, NULL), SX_ERROR_ARGUMENT);
    assert_int_equal(sx_path_follow(NULL, NULL), SX_ERROR_ARGUMENT);
    assert_int_equal(sx_error(NULL), SX_ERROR_ARGUMENT);
    assert_true(contains(sx_error_message(NULL), "null"));
    assert_false(sx_get_option(NULL, "seed") || sx_path_new(NULL) || sx_next_path(NULL) ||
                 sx_input_from_bytes(NULL, "", 0) || sx_input_load(NULL, "file") ||
                 sx_path_context(NULL) || sx_path_alive(NULL));
    assert_int_equal(sx_width(sx_const_words(NULL, 8, &(uint64_t){0})), 0);
    assert_int_equal(sx_get_report(NULL)->verdict, SX_INVALID);
    assert_int_equal(sx_explore(NULL, keep_arguments, NULL), SX_INVALID);
    assert_int_equal(sx_replay(NULL, keep_arguments, NULL, NULL), SX_INVALID);
    assert_int_equal(sx_flip(NULL, keep_arguments, NULL, NULL), SX_INVALID);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        api_test(null_handles),
        api_test(stale_handles),
        api_test(foreign_handles),
        api_test(a_body_cannot_keep_handles_between_its_runs),
        api_test(a_dead_path_is_inert),
        api_test(other_bad_arguments),
        api_test(a_null_context_is_never_a_crash),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
