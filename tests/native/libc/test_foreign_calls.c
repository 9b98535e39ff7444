/* libm, and the calls through libffi that the user allows. */
#include "native/libc/signature.h"
#include "native/libc/tables.h"
#include "suites.h"
#include "trial.h"

static void assert_pure_function_agrees(const char *name, subject_code *through, unsigned rounding)
{
    bool integer = name[0] == 'l' && (strstr(name, "rint") || strstr(name, "round"));
    bool scales = strstr(name, "ldexp") || strstr(name, "scalbn"), pair = strstr(name, "sincos");
    trial t = {CALL(name, pair ? GIVES_NOTHING : GIVES_WORD,
                    {NUMBER(2 * rounding + integer), RANGE(0, TELLING_FLOATS * TELLING_FLOATS - 1),
                     ROOM(8), ROOM(8)}),
               .through = through, .most_paths = 1};
    if (scales)
        t.operands[2] = (given)NUMBER(rounding ? -140 : 100);
    assert_agrees(&t);
}

static void libm_agrees_with_glibc(void **state)
{
    (void)state;
    const char *family = "?";
    for (size_t i = 0; mathematics_models[i].name; i++) {
        const char *name = mathematics_models[i].name;
        bool is_variant = strlen(name) == strlen(family) + 1 &&
                          strncmp(name, family, strlen(family)) == 0 &&
                          strchr("fl", name[strlen(family)]);
        subject_code *through = !is_variant                   ? (subject_code *)on_doubles
                                : name[strlen(family)] == 'f' ? (subject_code *)on_floats
                                                              : (subject_code *)on_long_doubles;
        family = is_variant ? family : name;
        assert_pure_function_agrees(name, through, 0);
        assert_pure_function_agrees(name, through, 1 + i % 3);
    }
    AGREES("cbrt", GIVES_WORD, {NUMBER(5)}, THROUGH(through_import));
    assert_unknown(OF("sin", {RANGE(0, 9)}, THROUGH(flushing)), "rounding mode");
    assert_faults(OF("modf", {NUMBER(0), NUMBER(1), ROOM(7)}, THROUGH(on_doubles)),
                  "out-of-bounds-write", "");
}

static void allowed_calls_are_made_and_logged(void **state)
{
    (void)state;
    assert_results(OF("add_numbers", {NUMBER(2), NUMBER(-7)}, .options = "allow-calls=add_numbers"),
                   -5, -5, "add_numbers(2, -7, 0");
    assert_results(
        OF("add_numbers", {NUMBER(2), NUMBER(-7)}, .options = "allow-calls=add,add_numbers_too"),
        -5, -5, NULL);
    assert_unknown(
        OF("add_numbers", {RANGE(0, 9)}, .options = "allow-calls=add_numbers:i64(i64,i64)"),
        "argument of add_numbers was pinned");
    assert_results(OF("scale", {NUMBER(0)}, THROUGH(call_scale),
                      .options = "allow-calls=f:u8(u8,u8),scale:f64(i8,f32)"),
                   -15, -15, "scale(-3, 5)");
    assert_results(OF("reverse_into", {NUMBER(0)}, THROUGH(check_reverse),
                      .options = "allow-calls=reverse_into:str(str,out(@3),u64) check.leak=fault"),
                   0, 0, "reverse_into(\"abc\", 3 bytes, 3)");
    assert_faults(OF("reverse_into", {TEXT("abc"), ROOM(2), NUMBER(2)},
                     .options = "allow-calls=reverse_into:newstr(str,out(2),u64) check.leak=fault"),
                  "leak", "");
    assert_faults(OF("reverse_into", {TEXT("abc"), ROOM(2), NUMBER(3)},
                     .options = "allow-calls=reverse_into:void(str,inout(3),u64)"),
                  "out-of-bounds-write", "");
}

static void an_allowed_call_does_not_give_up(void **state)
{
    (void)state;
    assert_results(OF_INT("isatty", {NUMBER(-1)}, .options = "allow-calls=isatty:i32(i32)"), 0, 0,
                   "isatty(-1)");
}

static void allowed_calls_leave_the_host_alone(void **state)
{
    (void)state;
    assert_results(
        OF_INT("count_calls", {NUMBER(0)}, .options = "allow-calls=count_calls:i32(void)"), 1, 1,
        "count_calls()");
    assert_int_equal(calls_made, 0);
    assert_unknown(OF("reverse_into", {TEXT("abc"), ROOM(3), NUMBER(3)},
                      .options = "allow-calls=reverse_into"),
                   "crashed");
    assert_unknown(OF("scale", {NUMBER(0)}, .options = "allow-calls=scale:f64(int)"),
                   "signature of scale");
}

/* Each real call has a process of its own, so a second one would give another number. */
static void a_path_that_runs_again_gets_the_same_answer(void **state)
{
    (void)state;
    assert_results(OF("process_number", {RANGE(0, 255)}, THROUGH(branch_after_call),
                      .options = "allow-calls=process_number:i32()"),
                   0, 0, "process_number()");
}

static void bad_signatures_are_refused(void **state)
{
    (void)state;
    const char *const bad[] = {"",
                               "i32",
                               "i32(",
                               "i32(i32",
                               "i32(i32,)",
                               "i32(void,i32)",
                               "in(4)()",
                               "i32(in)",
                               "i32(in())",
                               "i32(out(@0))",
                               "i32(out(@1))",
                               "i32(out(@3),u8)",
                               "i32(in(9999999999))",
                               "i32()x",
                               "u8(u8,u8,u8,u8,u8,u8,u8,u8,u8,u8,u8,u8,u8)"};
    signature parsed;
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(signature_parse(bad[i], &parsed));
    assert_true(signature_parse("void(u64,in(@1),inout(16)),next", &parsed));
    assert_int_equal(parsed.count, 3);
    assert_null(signature_in_list("f:i32(u8,str)", "str)"));
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(libm_agrees_with_glibc),
    cmocka_unit_test(allowed_calls_are_made_and_logged),
    cmocka_unit_test(an_allowed_call_does_not_give_up),
    cmocka_unit_test(allowed_calls_leave_the_host_alone),
    cmocka_unit_test(a_path_that_runs_again_gets_the_same_answer),
    cmocka_unit_test(bad_signatures_are_refused),
};

const suite foreign_calls_suite = {tests, COUNT_OF(tests)};
