// Calls of compiled code, models that stand in for it, and comparisons of it.
#include <cstdint>
#include <memory>

#include "common.hpp"

extern "C" {
#include "subjects.h"
}

namespace
{

using sx::Ptr;

struct Mine {
};

static_assert(std::is_same_v<decltype(sx::call(find_comma, nullptr, 0)), Ptr<const char>>);
static_assert(std::is_same_v<decltype(sx::call(is_negative, 0)), sx::Bool>);

void arguments_and_results_convert_as_in_c(void **)
{
    expect_proof(explore([] {
        auto x = sx::symbol<int>("x");
        sx::I64 wanted = sx::I8(x) + 2L * sx::U16(x) + 4L * (x != 0) + x;
        sx::check(sx::call(weigh, x, x, x, x) == wanted);
        sx::check(sx::call(weigh, -1, -1, 256, -5) == weigh(-1, 65535, true, -5));
        auto cell = sx::alloc<int>("cell", 1);
        *cell = x;
        sx::check(sx::call(is_negative, *cell) == ((x & 0x8000) != 0));
        sx::check(sx::call(opposite, DARK) == LIGHT);
    }));
}

void pointers_keep_their_bounds(void **)
{
    expect_proof(explore([] {
        auto text = sx::symbolic_array<char>("text", 3);
        if (Ptr<const char> comma = sx::call(find_comma, text, 3))
            sx::check(*comma == ',' && comma - text < 3);
        sx::check(*sx::call(find_comma, "a,b", 3) == ',');

        auto both = sx::alloc<int>("both", 2);
        auto slot = sx::alloc<Ptr<int>>("slot", 1);
        sx::call(point_at_second, both, slot);
        sx::check(*slot == both + 1);
    }));
    int left = 0;
    sx::Fault past =
        only_fault(explore([&] {
                       const std::shared_ptr<void> count(nullptr, [&](void *) { left++; });
                       sx::call(find_comma, sx::alloc<char>("text", 3), 4);
                   }),
                   "out-of-bounds-read");
    assert_true(past.function == "find_comma" && left == 2);
}

void exit_ends_the_path_and_not_the_process(void **)
{
    expect_proof(explore([] {
        sx::call(leave);
        sx::check(false);
    }));
}

void a_model_works_as_a_body_does(void **)
{
    auto divides = [] { sx::call(divide_by_reading, 3); };
    sx::Context cx;
    expect_proof(cx.explore(divides));
    cx.set_model(read_sensor, [](Ptr<int> channel) { return sx::symbol<short>("raw") - *channel; });
    sx::Fault zero = only_fault(cx.explore(divides), "division-by-zero");
    assert_true(zero.input.value<short>("raw") == 3);

    auto alive = std::make_shared<int>();
    cx.set_model(read_sensor, [alive](Ptr<int>) {
        auto raw = sx::symbol<int>("raw");
        if (raw == 0)
            sx::assume(false);
        return raw;
    });
    expect_proof(cx.explore(divides));
    expect_error(SX_ERROR_STATE, "cannot change", [&] {
        cx.explore([&] { cx.set_model(read_sensor, [](Ptr<int>) { return 0; }); });
    });
    expect_proof(cx.explore(divides));

    cx.replace(read_sensor, read_nothing);
    assert_true(alive.use_count() == 1);
    only_fault(cx.explore(divides), "division-by-zero");
    cx.replace(read_sensor, read_sensor);
    expect_proof(cx.explore(divides));
}

void an_exception_of_a_model_comes_out(void **)
{
    sx::Context cx;
    cx.set_model(read_sensor, [](Ptr<int>) -> int { throw Mine(); });
    thrown_by<Mine>([&] {
        cx.explore([] {
            try {
                sx::call(divide_by_reading, 3);
            } catch (...) {
            }
        });
    });
    cx.set_model(half, [](sx::U32) -> int { throw Mine(); });
    thrown_by<Mine>([&] { cx.equivalent(half, twice_by_adding); });
}

void functions_are_compared(void **)
{
    sx::Context cx;
    expect_proof(cx.equivalent(twice_by_adding, twice_by_shifting));
    only_fault(cx.equivalent("u32(u32 x)", twice_by_adding, half), "mismatch");
    sx::Fault lost = only_fault(cx.inverse(twice_by_adding, half), "mismatch");
    assert_true(lost.input.value<std::uint32_t>("arg1") >> 31);
    expect_proof(cx.inverse("u32(u32)", twice_by_adding, half, is_small));
    expect_proof(cx.inverse(mask, mask));
    expect_error(SX_ERROR_ARGUMENT, "u33", [&] { cx.equivalent("u32(u33)", half, half); });

    int dividend = 7;
    only_fault(cx.prove(any_byte_divides, &dividend), "division-by-zero");
}

} // namespace

int main()
{
    const CMUnitTest tests[] = {
        cmocka_unit_test(arguments_and_results_convert_as_in_c),
        cmocka_unit_test(pointers_keep_their_bounds),
        cmocka_unit_test(exit_ends_the_path_and_not_the_process),
        cmocka_unit_test(a_model_works_as_a_body_does),
        cmocka_unit_test(an_exception_of_a_model_comes_out),
        cmocka_unit_test(functions_are_compared),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
