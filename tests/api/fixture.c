#include "api/fixture.h"

#include <stdlib.h>

#include "common/failing_malloc.h"

static long blocks_before;

int open_context(void **state)
{
    unsetenv("SYMEXE_OPTIONS");
    blocks_before = live_allocations();
    *state = sx_context_new();
    return *state == NULL;
}

int close_context(void **state)
{
    sx_set_callbacks(*state, NULL); /* their data has gone with the test's frame */
    sx_context_free(*state);
    assert_int_equal(live_allocations(), blocks_before);
    return 0;
}

void set_options(sx_context *cx, const char *settings)
{
    assert_int_equal(sx_set_options(cx, settings), SX_OK);
}

void set_callbacks(sx_context *cx, sx_callbacks callbacks)
{
    callbacks.size = sizeof callbacks;
    assert_int_equal(sx_set_callbacks(cx, &callbacks), SX_OK);
}

bool contains(const char *text, const char *part)
{
    if (text && strstr(text, part))
        return true;
    print_error("\"%s\" is not in \"%s\"\n", part, text ? text : "(null)");
    return false;
}

bool failed_with(sx_context *cx, sx_status status, const char *call, const char *cause)
{
    const char *message = sx_error_message(cx);
    bool right = contains(message, call) && contains(message, cause) && sx_error(cx) == status &&
                 sx_get_report(cx)->verdict == SX_INVALID && !sx_get_report(cx)->complete;
    sx_clear_error(cx);
    return right;
}

bool is_unknown(sx_context *cx, const char *words)
{
    const sx_report *report = sx_get_report(cx);
    return contains(report->reason, words) && report->verdict == SX_UNKNOWN && !report->complete;
}

const sx_fault *fault_of(sx_context *cx, const char *kind)
{
    static const sx_fault none;
    const sx_report *report = sx_get_report(cx);
    for (size_t i = 0; i < report->fault_count; i++)
        if (strcmp(report->faults[i]->kind, kind) == 0)
            return report->faults[i];
    sx_print_report(report, stderr);
    fail_msg("no fault is of the kind %s", kind);
    return &none;
}

uint64_t witness_value(sx_context *cx, const char *kind, const char *name)
{
    const sx_input *input = fault_of(cx, kind)->input;
    assert_non_null(sx_input_find(input, name, NULL));
    return sx_input_value(input, name);
}

double statistic(sx_context *cx, const char *name)
{
    const sx_report *report = sx_get_report(cx);
    for (size_t i = 0; i < report->statistic_count; i++)
        if (strcmp(report->statistics[i]->name, name) == 0)
            return report->statistics[i]->value;
    fail_msg("there is no statistic %s", name);
    return 0;
}

uint64_t constant_value(sx_expr x)
{
    uint64_t value = 0;
    assert_true(sx_as_const(x, &value));
    return value;
}

bool always(sx_path *path, sx_expr condition)
{
    return sx_query(path, sx_not(condition)) == SX_IMPOSSIBLE;
}

sx_expr any_offset(sx_path *path, const char *name)
{
    return sx_zext(sx_symbol(path, name, SX_U8), 64);
}

void branch_on_bits(sx_path *path, void *user)
{
    sx_expr x = sx_symbol(path, "x", SX_U32);
    for (unsigned bit = *(const unsigned *)user; bit-- > 0;)
        sx_branch(path, sx_extract(x, bit, 1));
}

void gates(sx_path *path, void *user)
{
    (void)user;
    sx_expr magic = sx_symbol(path, "magic", SX_U16_BE), key = sx_symbol(path, "key", SX_U8);
    sx_symbolic_bytes(path, "rest", 2);
    sx_path_set_site(path, NULL, 0, 0x10);
    if (!sx_branch(path, sx_eq(magic, sx_lit(0x0102))))
        return;
    sx_path_set_site(path, NULL, 0, 0x20);
    sx_assume(path, sx_ult(key, sx_lit(2)));
    sx_branch(path, sx_ult(key, sx_lit(9)));
    sx_compute(path, SX_U8, key, SX_DIV, key);
}

static bool record_fork(sx_path *parent, sx_path *child, sx_expr condition, void *user)
{
    assert_true(parent != child && sx_width(condition) == 1);
    ((record *)user)->forks++;
    return true;
}

static void record_release(sx_path *path, void *user)
{
    assert_non_null(sx_path_context(path));
    ((record *)user)->releases++;
}

static void record_input(const sx_input *input, void *user)
{
    record *seen = user;
    size_t size;
    const uint8_t *bytes = sx_input_bytes(input, &size);
    uint64_t value = 0;
    for (size_t i = 0; i < size && i < 8; i++)
        value |= (uint64_t)bytes[i] << 8 * i;
    seen->values[seen->count++ % COUNT_OF(seen->values)] = value;
}

static void record_fault(const sx_fault *fault, void *user)
{
    assert_non_null(fault->input);
    ((record *)user)->faults++;
}

sx_callbacks recording_into(record *seen)
{
    *seen = (record){0};
    return (sx_callbacks){.user = seen,
                          .on_fork = record_fork,
                          .on_release = record_release,
                          .on_input = record_input,
                          .on_fault = record_fault};
}
