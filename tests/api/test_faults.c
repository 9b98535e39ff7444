/* Each kind of fault under each setting of its option, and the inputs that are chosen for them. */
#include "api/fixture.h"

static sx_expr is_seven(sx_path *path) { return sx_eq(sx_symbol(path, "x", SX_U8), sx_lit(7)); }
static sx_ptr object(sx_path *path) { return sx_alloc(path, "object", sx_lit(8)); }

/* Another object unless x is 7. */
static sx_ptr if_seven(sx_path *path, sx_ptr bad)
{
    return sx_ptr_ite(is_seven(path), bad, object(path));
}

static sx_ptr after(void (*act)(sx_path *, sx_ptr), sx_path *path)
{
    sx_ptr p = object(path);
    act(path, p);
    return p;
}

static sx_expr seven_gives(sx_path *path, unsigned bits, uint64_t value)
{
    return sx_ite(is_seven(path), sx_const(sx_path_context(path), bits, value), sx_lit(1));
}

static void read_past(sx_path *p)
{
    sx_load(p, sx_ptr_add(object(p), seven_gives(p, 64, 5)), SX_U32);
}
static void write_past(sx_path *p) { sx_fill(p, object(p), sx_lit(0), seven_gives(p, 64, 9)); }
static void read_null(sx_path *p) { sx_load_ptr(p, if_seven(p, (sx_ptr){0})); }
static void read_wild(sx_path *p)
{
    sx_load(p, if_seven(p, sx_ptr_from_int(p, sx_lit(1 << 30))), SX_U8);
}
static void write_protected(sx_path *p)
{
    sx_store(p, if_seven(p, after(sx_make_read_only, p)), SX_U8, sx_lit(0));
}
static void read_freed(sx_path *p) { sx_load(p, if_seven(p, after(sx_free, p)), SX_U8); }
static void free_twice(sx_path *p) { sx_free(p, if_seven(p, after(sx_free, p))); }
static void free_inside(sx_path *p) { sx_free(p, if_seven(p, sx_ptr_add(object(p), sx_lit(1)))); }
static void by_zero(sx_path *p) { sx_compute(p, SX_I16, sx_lit(5), SX_REM, seven_gives(p, 16, 0)); }
static void by_minus_one(sx_path *p)
{
    sx_compute(p, SX_I8, sx_lit(-128), SX_DIV, seven_gives(p, 8, 255));
}
static void overflow(sx_path *p)
{
    sx_compute(p, SX_I64, sx_lit(INT64_MAX), SX_MUL, seven_gives(p, 64, 2));
}
static void shift_far(sx_path *p)
{
    sx_compute(p, SX_U8, sx_lit(4), SX_SHR, seven_gives(p, 32, 256));
}
static void wrap(sx_path *p) { sx_compute(p, SX_U32, sx_lit(1), SX_SUB, seven_gives(p, 32, 2)); }
static void lose_bits(sx_path *p) { sx_cast(p, seven_gives(p, 32, 65536), SX_U32, SX_U16); }
static void change_sign(sx_path *p) { sx_cast(p, seven_gives(p, 8, 128), SX_I8, SX_U32); }
static void leak(sx_path *p) { sx_free(p, sx_ptr_ite(is_seven(p), (sx_ptr){0}, object(p))); }

static void index_by_junk(sx_path *p)
{
    sx_ptr junk = sx_alloc_uninitialized(p, "junk", sx_lit(8));
    sx_expr index = sx_and(sx_load(p, if_seven(p, junk), SX_U64), sx_lit(7));
    sx_load(p, sx_ptr_add(object(p), index), SX_U8);
}

typedef enum { LEFT_OUT, GOES_ON, MAY_FORK } when_off;

/* Each goes wrong for x = 7 alone. */
typedef struct {
    const char *kind;
    void (*provoke)(sx_path *path);
    bool on_by_default;
    when_off off;
} example;

static const example examples[] = {
    {"out-of-bounds-read", read_past, true, LEFT_OUT},
    {"out-of-bounds-write", write_past, true, LEFT_OUT},
    {"null-dereference", read_null, true, LEFT_OUT},
    {"invalid-pointer", read_wild, true, LEFT_OUT},
    {"read-only-write", write_protected, true, LEFT_OUT},
    {"use-after-free", read_freed, true, LEFT_OUT},
    {"double-free", free_twice, true, LEFT_OUT},
    {"invalid-free", free_inside, true, LEFT_OUT},
    {"division-by-zero", by_zero, true, LEFT_OUT},
    {"division-overflow", by_minus_one, true, LEFT_OUT},
    {"signed-overflow", overflow, true, MAY_FORK},
    {"oversized-shift", shift_far, true, MAY_FORK},
    {"unsigned-wrap", wrap, false, MAY_FORK},
    {"lossy-cast", lose_bits, false, MAY_FORK},
    {"sign-change", change_sign, false, MAY_FORK},
    {"leak", leak, false, GOES_ON},
    {"uninitialized", index_by_junk, false, GOES_ON},
};

static void provoke(sx_path *path, void *e) { ((const example *)e)->provoke(path); }

static sx_status set_check(sx_context *cx, const example *e, const char *mode)
{
    char name[64];
    snprintf(name, sizeof name, "check.%s", e->kind);
    return sx_set_option(cx, name, mode);
}

static void check_as_fault(sx_context *cx, example *e)
{
    assert_int_equal(set_check(cx, e, "fault"), SX_OK);
    assert_int_equal(sx_explore(cx, provoke, e), SX_REFUTED);
    const sx_report *report = sx_get_report(cx);
    assert_true(report->complete && report->fault_count == 1 && report->paths == 1);
    assert_int_equal(witness_value(cx, e->kind, "x"), 7);
    assert_int_equal(fault_of(cx, e->kind)->confirmed, e->provoke != index_by_junk);
    assert_int_equal(sx_replay(cx, provoke, e, fault_of(cx, e->kind)->input), SX_REFUTED);

    sx_path *path = sx_path_new(cx);
    e->provoke(path);
    sx_path_finish(path);
    assert_int_equal(witness_value(cx, e->kind, "x"), 7);
}

static void check_as_fork(sx_context *cx, example *e)
{
    assert_int_equal(set_check(cx, e, "fork"), e->off == MAY_FORK ? SX_OK : SX_ERROR_OPTION);
    if (e->off != MAY_FORK)
        return;
    assert_int_equal(sx_explore(cx, provoke, e), SX_PROVED);
    assert_int_equal(sx_get_report(cx)->paths, 2);
    sx_path *path = sx_path_new(cx);
    e->provoke(path);
    sx_path_finish(path);
    assert_true(failed_with(cx, SX_ERROR_STATE, e->kind, "outside a body"));
}

static void every_kind_follows_its_option(void **state)
{
    sx_context *cx = *state;
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        example e = examples[i];
        assert_int_equal(sx_explore(cx, provoke, &e), e.on_by_default ? SX_REFUTED : SX_PROVED);
        check_as_fault(cx, &e);
        check_as_fork(cx, &e);
        set_check(cx, &e, "off");
        assert_int_equal(sx_explore(cx, provoke, &e), SX_PROVED);
        const sx_report *report = sx_get_report(cx);
        assert_int_equal(report->paths, 1);
        assert_int_equal(report->assumption_count, e.off == LEFT_OUT);
        assert_true(e.off != LEFT_OUT || contains(report->assumptions[0], e.kind));
    }
}

static void check_overflow(sx_context *cx, sx_type type, int a, int b)
{
    int least = type == SX_I8 ? -128 : 0, quotient = b ? a / b : 0;
    int shifted = b >= 0 && b < 9 ? a * (1 << b) : a * 512;
    const int exact[] = {0, a + b, a - b, a * b, quotient, quotient, shifted, 0};
    for (sx_operator op = SX_ADD; op <= SX_SHR; op++) {
        sx_expr overflows = sx_overflows(type, sx_const(cx, 8, a), op, sx_const(cx, 8, b));
        assert_int_equal(constant_value(overflows), exact[op] < least || exact[op] > least + 255);
    }
}

static void overflow_is_that_of_exact_arithmetic(void **state)
{
    for (int a = 0; a < 256; a++) {
        for (int b = 0; b < 256; b++) {
            check_overflow(*state, SX_U8, a, b);
            check_overflow(*state, SX_I8, a - 128, b - 128);
        }
    }
}

static void a_negative_count_is_an_oversized_shift(void **state)
{
    sx_compute(sx_path_new(*state), SX_I32, sx_lit(1), SX_SHL, sx_lit(-1));
    assert_true(contains(fault_of(*state, "oversized-shift")->message, "i32 left shift"));
}

static void many_faults(sx_path *path, void *user)
{
    (void)user;
    sx_expr x = sx_symbol(path, "x", SX_U8);
    sx_branch(path, sx_trunc(sx_symbol(path, "coin", SX_U8), 1));
    for (unsigned i = 0; i < 8; i++) {
        sx_path_set_site(path, "guest.c", 10 + i / 4, 0x99);
        sx_assert(path, sx_ne(x, sx_lit(i)), i % 2 ? "odd" : "even");
    }
    sx_check(path, sx_ne(x, sx_lit(8)), "lock-held", "odd");
    sx_check(path, sx_ne(x, sx_lit(9)), "leak", NULL);
    sx_load(path, sx_ptr_add(sx_alloc(path, "large", sx_lit(200)), sx_zext(x, 64)), SX_U8);
    sx_load(path, sx_ptr_add(sx_alloc(path, "small", sx_lit(100)), sx_zext(x, 64)), SX_U8);
}

static void a_fault_is_listed_once_for_its_kind_site_and_subject(void **state)
{
    sx_context *cx = *state;
    assert_int_equal(sx_explore(cx, many_faults, NULL), SX_REFUTED);
    assert_int_equal(sx_get_report(cx)->fault_count, 8);
    assert_int_equal(sx_get_report(cx)->paths, 2);
    const sx_fault *own = fault_of(cx, "lock-held");
    assert_string_equal(own->message, "odd");
    assert_string_equal(own->file, "guest.c");
    assert_true(own->line == 11 && own->frames[0]->address == 0x99 && own->confirmed);
    assert_string_equal(fault_of(cx, "leak")->message, "");
    assert_true(
        contains(fault_of(cx, "out-of-bounds-read")->message, "offset 200 of the 200-byte"));

    set_options(cx, "confirm=off");
    assert_int_equal(sx_explore(cx, many_faults, NULL), SX_REFUTED);
    assert_false(fault_of(cx, "assertion")->confirmed);
}

static void witnesses_are_telling(void **state)
{
    sx_context *cx = *state;
    sx_path *path = sx_path_new(cx);
    sx_expr index = sx_symbol(path, "index", SX_I64), size = sx_symbol(path, "size", SX_U32);
    sx_expr small = sx_symbol(path, "small", SX_I32_BE);
    sx_ptr noise = sx_symbolic_buffer(path, "noise", 3, 1 << 30);
    sx_assume(path, sx_ugt(size, sx_lit(99)));
    sx_assume(path, sx_slt(small, sx_lit(-40)));
    sx_assume(path, sx_eq(sx_load(path, sx_ptr_add(noise, sx_lit(1)), SX_U8), sx_lit('!')));
    sx_ptr block = sx_alloc(path, "block", sx_zext(size, 64));
    sx_sides sides = sx_fork(path, sx_slt(index, sx_lit(0)));
    sx_load(sides.if_true, sx_ptr_add(block, index), SX_U8);
    sx_store(sides.if_false, sx_ptr_add(block, index), SX_U8, sx_lit(0));

    assert_int_equal(witness_value(cx, "out-of-bounds-read", "index"), -1);
    assert_int_equal(witness_value(cx, "out-of-bounds-write", "index"), 100);
    assert_int_equal(witness_value(cx, "out-of-bounds-write", "size"), 100);
    assert_int_equal(witness_value(cx, "out-of-bounds-write", "small"), (uint32_t)-41);
    size_t length;
    const uint8_t *bytes =
        sx_input_find(fault_of(cx, "out-of-bounds-read")->input, "noise", &length);
    assert_int_equal(length, 3);
    assert_memory_equal(bytes, "\0!\0", 3);
}

static void several_leaks(sx_path *path, void *user)
{
    (void)user;
    sx_alloc_copy(path, "first", "", 1);
    sx_alloc_uninitialized(path, "second", sx_lit(0));
    sx_symbolic_bytes(path, "input", 1);
}

static void every_leak_is_named_but_not_an_input(void **state)
{
    set_options(*state, "check.leak=fault");
    assert_int_equal(sx_explore(*state, several_leaks, NULL), SX_REFUTED);
    const sx_report *report = sx_get_report(*state);
    assert_true(report->fault_count == 2 && report->paths == 0 && report->faults[1]->confirmed);
    assert_true(contains(report->faults[0]->message, "first"));
    assert_true(contains(report->faults[1]->message, "second"));
}

typedef enum { BIT_FIELD, BRANCH, ASSERTION } junk_use;

static void use_junk(sx_path *path, void *use)
{
    sx_symbol(path, "x", SX_U8);
    sx_expr junk = sx_load(path, sx_alloc_uninitialized(path, "junk", sx_lit(1)), SX_U8);
    sx_expr field = sx_or(junk, sx_lit(1));
    if (*(junk_use *)use == ASSERTION)
        sx_assert(path, sx_ne(junk, sx_lit(5)), NULL);
    else
        sx_branch(path, sx_extract(field, *(junk_use *)use == BRANCH, 1));
}

static void unwritten_memory_matters_only_where_it_decides(void **state)
{
    sx_context *cx = *state;
    assert_int_equal(sx_explore(cx, use_junk, &(junk_use){BRANCH}), SX_PROVED);
    assert_int_equal(sx_get_report(cx)->paths, 2);
    assert_int_equal(sx_explore(cx, use_junk, &(junk_use){ASSERTION}), SX_REFUTED);
    assert_true(contains(fault_of(cx, "uninitialized")->message, "assertion"));

    record seen;
    set_callbacks(cx, recording_into(&seen));
    sx_flip(cx, use_junk, &(junk_use){BRANCH}, fault_of(cx, "uninitialized")->input);
    assert_int_equal(seen.count, 0); /* no input takes the other side */

    set_options(cx, "check.uninitialized=fault");
    assert_int_equal(sx_explore(cx, use_junk, &(junk_use){BIT_FIELD}), SX_PROVED);
    assert_int_equal(sx_explore(cx, use_junk, &(junk_use){BRANCH}), SX_REFUTED);
    assert_true(contains(fault_of(cx, "uninitialized")->message, "a branch"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        api_test(every_kind_follows_its_option),
        api_test(overflow_is_that_of_exact_arithmetic),
        api_test(a_negative_count_is_an_oversized_shift),
        api_test(a_fault_is_listed_once_for_its_kind_site_and_subject),
        api_test(witnesses_are_telling),
        api_test(every_leak_is_named_but_not_an_input),
        api_test(unwritten_memory_matters_only_where_it_decides),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
