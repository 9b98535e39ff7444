// Paths that end, bodies that throw, and values that are kept too long: destructors must run, and
// none of it may give a proof.
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <thread>

#include "common.hpp"

namespace
{

struct Mine {
    int code;
};

sx::U8 any_byte() { return sx::symbol<std::uint8_t>("x"); }

// Runs `act` as a destructor does.
template <class Act> struct OnExit {
    Act act;
    ~OnExit() { act(); } // NOLINT(bugprone-exception-escape): what these tests are about
};
template <class Act> OnExit(Act) -> OnExit<Act>;

void every_end_of_a_path_runs_destructors(void **)
{
    const struct {
        void (*end)();
        const char *options;
        sx::Verdict verdict;
    } ends[] = {
        {[] { sx::assume(false); }, "", sx::Verdict::unknown},
        {[] { sx::give_up("enough"); }, "", sx::Verdict::unknown},
        {[] { sx::check(false); }, "", sx::Verdict::refuted},
        {[] { any_byte() / 0; }, "", sx::Verdict::refuted},
        {[] { sx::alloc("p", 1)[1] = 0; }, "", sx::Verdict::refuted},
        {[] { sx::fill_bytes(nullptr, 0, 1); }, "", sx::Verdict::refuted},
        {[] {
             for (sx::U8 x = 0;; x++) {
             }
         },
         "max-steps=100", sx::Verdict::unknown},
        {[] {
             for (;;)
                 sx::choose("again", 2);
         },
         "max-depth=3", sx::Verdict::unknown},
    };
    for (const auto &row : ends) {
        int entered = 0, left = 0, went_on = 0;
        auto body = [&] {
            entered++;
            const OnExit count{[&] { left++; }};
            row.end();
            went_on++;
        };
        expect_verdict(explore(body, row.options), row.verdict);
        assert_true(entered > 0 && left == entered && went_on == 0);
    }
}

void an_exception_comes_out_as_itself(void **)
{
    sx::Context cx;
    auto body = [] {
        auto x = any_byte();
        sx::check(x != 1);
        if (x == 200)
            return;
        throw Mine{42};
    };
    assert_int_equal(thrown_by<Mine>([&] { cx.explore(body); }).code, 42);
    expect_verdict(cx.report(), sx::Verdict::invalid);
    assert_int_equal(cx.report().faults.size(), 1);
    auto range = thrown_by<std::out_of_range>(
        [&] { cx.explore([] { throw std::out_of_range("100% of %s"); }); });
    assert_string_equal(range.what(), "100% of %s");
    assert_true(contains(cx.report().reason, "100% of %s"));
    thrown_by<Mine>([&] { cx.replay(body, cx.make_input({7})); });
    thrown_by<Mine>([&] { cx.flip(body, cx.make_input({7})); });
    expect_proof(cx.explore([] { any_byte(); }));
}

void an_exception_that_the_body_handles_is_its_own_affair(void **)
{
    sx::Report report = explore([] {
        auto x = any_byte();
        try {
            if (x > 9)
                throw Mine{};
            sx::assume(false);
        } catch (const Mine &) {
            sx::check(x != 77);
        } catch (const std::exception &) {
            throw Mine{};
        }
    });
    assert_int_equal(only_fault(report, "assertion").input.value<unsigned>("x"), 77);
}

void swallowing_the_end_changes_no_verdict(void **)
{
    int swallowed = 0;
    auto swallow = [&](void (*act)()) {
        try {
            act();
        } catch (...) {
            swallowed++;
        }
    };
    only_fault(explore([&] { swallow([] { sx::check(false); }); }), "assertion");
    expect_verdict(explore([&] { swallow([] { sx::give_up("no"); }); }), sx::Verdict::unknown);
    expect_error(SX_ERROR_ARGUMENT, "name",
                 [&] { explore([&] { swallow([] { sx::symbol<int>(""); }); }); });

    swallowed = 0;
    sx::Report report = explore([&] {
        swallow([] { sx::assume(false); });
        swallow([] { sx::check(false); });
        swallow([] { sx::U8(1) + 1; });
        swallow([] { static_cast<void>(sx::U8(1) == 1); });
    });
    assert_true(report.verdict == sx::Verdict::unknown && report.paths == 0 && swallowed == 4);

    // A handler that wraps whatever it catches has thrown an exception like any other.
    thrown_by<Mine>([] {
        explore([] {
            try {
                sx::assume(false);
            } catch (...) {
                throw Mine{};
            }
        });
    });
}

void the_end_of_another_path_is_no_end_of_this_one(void **)
{
    std::exception_ptr kept;
    thrown_by<sx::PathEnded>([&] {
        explore([&] {
            if (any_byte() > 5) {
                try {
                    sx::assume(false);
                } catch (...) {
                    kept = std::current_exception();
                }
            }
            std::rethrow_exception(kept);
        });
    });
}

void destructors_may_compute_while_a_dead_path_unwinds(void **)
{
    int finished = 0;
    sx::Report report = explore([&] {
        auto x = any_byte();
        auto p = sx::alloc("p", 1);
        const OnExit busy{[&] {
            for (sx::I32 i = 0; i < 10; i++)
                p[i] = 1 / (x - x);
            while (!static_cast<bool>(x == 3)) {
            }
            sx::check(false, "on a dead path");
            sx::free(p + 1);
            finished += !sx::this_path().alive();
        }};
        sx::assume(false);
    });
    assert_true(report.verdict == sx::Verdict::unknown && report.faults.empty() && finished == 1);
}

void a_path_may_die_while_another_exception_unwinds(void **)
{
    sx::Report report = explore([] {
        auto x = any_byte();
        try {
            const OnExit checks{[&] {
                if (x == 9)
                    sx::check(false);
            }};
            throw Mine{};
        } catch (const Mine &) {
            sx::check(x != 9, "not reached with 9");
        }
    });
    assert_int_equal(only_fault(report, "assertion").input.value<unsigned>("x"), 9);
    assert_int_equal(report.paths, 1);
}

void a_path_may_die_in_a_destructor(void **)
{
    int went_on = 0;
    sx::Report report = explore([&] {
        auto x = any_byte();
        {
            const OnExit checks{[&] {
                const sx::NoUnwind in_destructor;
                if (x == 9)
                    sx::check(false);
            }};
        }
        x + 1;
        went_on++;
    });
    only_fault(report, "assertion");
    assert_int_equal(went_on, 1);

    sx::Ptr<std::uint8_t> p;
    only_fault(explore([&] {
                   p = sx::alloc("p", 1);
                   const OnExit once{[&] { sx::free(p); }};
                   const OnExit twice{[&] { sx::free(p); }};
               }),
               "double-free");
    sx::free(p);
}

void a_run_may_start_while_the_host_unwinds(void **)
{
    int went_on = 0;
    thrown_by<Mine>([&] {
        const OnExit late{[&] {
            explore([&] {
                sx::assume(false);
                went_on++;
            });
        }};
        throw Mine{};
    });
    assert_int_equal(went_on, 0);
}

void values_from_another_path_are_errors(void **)
{
    std::optional<sx::U8> first;
    expect_error(SX_ERROR_ARGUMENT, "stale", [&] {
        explore([&] {
            auto x = any_byte();
            first = first.value_or(x);
            if (x > 5)
                return;
            try {
                sx::check(*first <= 5);
            } catch (...) {
            }
        });
    });

    // The old context is gone, and the new one may well lie at its address.
    sx::U8 value;
    sx::Ptr<std::uint8_t> pointer;
    explore([&] {
        value = any_byte();
        pointer = sx::alloc("p", 1);
    });
    expect_error(SX_ERROR_ARGUMENT, "another context",
                 [&] { explore([&] { sx::check(any_byte() == value); }); });
    expect_error(SX_ERROR_ARGUMENT, "another context", [&] { explore([&] { *pointer = 1; }); });
    expect_error(SX_ERROR_ARGUMENT, "another context",
                 [&] { explore([&] { sx::free(pointer); }); });
    expect_error(SX_ERROR_STATE, "need a body", [&] { value + 1; });
    expect_error(SX_ERROR_STATE, "need a body", [&] { to_string(value); });

    static constexpr sx::U8 limit = 200;
    const sx::I64 wider = limit;
    expect_proof(explore([&] { sx::check(limit == wider); }));
    expect_proof(explore([&] { sx::check(limit > 199); }));
}

void contexts_nest_but_do_not_reenter(void **)
{
    expect_proof(explore([] {
        auto x = any_byte();
        sx::Report inner = explore([] { sx::check(any_byte() != 3); });
        sx::check(inner.verdict == sx::Verdict::refuted && x + 1 > x);
    }));
    expect_error(SX_ERROR_ARGUMENT, "another context", [] {
        explore([] {
            auto x = any_byte();
            explore([&] { x + 1; });
        });
    });
    sx::Context cx;
    expect_error(SX_ERROR_STATE, "under way", [&] {
        cx.explore([&] {
            try {
                cx.explore([] {});
            } catch (const sx::Error &) {
            }
        });
    });
}

void each_thread_has_its_own_path(void **)
{
    sx::Report other;
    bool refused = false;
    expect_proof(explore([&] {
        auto x = any_byte();
        std::thread([&] {
            try {
                x + 1;
            } catch (const sx::Error &) {
                refused = true;
            }
            other = explore([] { 1 / any_byte(); });
        }).join();
        sx::check(x < 256);
    }));
    assert_true(refused);
    only_fault(other, "division-by-zero");
}

void workers_report_what_a_body_threw(void **)
{
    sx::Context cx("jobs=2");
    auto body = [](bool throws) {
        return [throws] {
            if (sx::enumerate(any_byte()) == 201 && throws)
                throw std::runtime_error("201 is bad");
            sx::assume(any_byte() > 9);
        };
    };
    expect_error(SX_ERROR_HOST, "201 is bad", [&] { cx.explore(body(true)); });
    sx::Report report = cx.explore(body(false));
    expect_proof(report);
    assert_int_equal(report.paths, 256);
}

} // namespace

int main()
{
    const CMUnitTest tests[] = {
        cmocka_unit_test(every_end_of_a_path_runs_destructors),
        cmocka_unit_test(an_exception_comes_out_as_itself),
        cmocka_unit_test(an_exception_that_the_body_handles_is_its_own_affair),
        cmocka_unit_test(swallowing_the_end_changes_no_verdict),
        cmocka_unit_test(the_end_of_another_path_is_no_end_of_this_one),
        cmocka_unit_test(destructors_may_compute_while_a_dead_path_unwinds),
        cmocka_unit_test(a_path_may_die_while_another_exception_unwinds),
        cmocka_unit_test(a_path_may_die_in_a_destructor),
        cmocka_unit_test(a_run_may_start_while_the_host_unwinds),
        cmocka_unit_test(values_from_another_path_are_errors),
        cmocka_unit_test(contexts_nest_but_do_not_reenter),
        cmocka_unit_test(each_thread_has_its_own_path),
        cmocka_unit_test(workers_report_what_a_body_threw),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
