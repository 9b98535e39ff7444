// Context: its options, reports, inputs and callbacks, and the way down to the C API.
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <sstream>

#include "common.hpp"

extern "C" {
#include "common/scratch.h"
}

namespace
{

using Bytes = std::vector<std::uint8_t>;

struct Mine {
};

// Three paths, and one fault, at x = -300 and way = 1.
void body()
{
    auto x = sx::symbol<std::int16_t>("x");
    if (sx::choose("way", 2) == 1 && x < 0)
        sx::check(x != -300, "not " + std::to_string(-300));
}

void options_are_set_or_refused(void **)
{
    sx::Context cx("search=bfs");
    assert_true(cx.option("search") == "bfs");
    cx.set_option(std::string("max-paths"), std::to_string(1));
    expect_error(SX_ERROR_OPTION, "max-paths", [&] { cx.set_option("max-pahts", "2"); });
    expect_error(SX_ERROR_OPTION, "deep", [&] { cx.set_options("max-paths=2 search=deep"); });
    expect_error(SX_ERROR_OPTION, "nothing", [&] { cx.option("nothing"); });
    expect_error(SX_ERROR_ARGUMENT, "null", [&] { cx.set_options(nullptr); });
    expect_error(SX_ERROR_IO, "absent", [&] { cx.load_options("absent"); });
    expect_error(SX_ERROR_STATE, "during a run",
                 [&] { cx.explore([&] { cx.set_option("seed", "1"); }); });
    sx::Report cut = cx.explore([] { sx::choose("way", 2); });
    assert_true(cut.verdict == sx::Verdict::unknown && !cut.complete && cut.paths == 1);
    assert_true(contains(cut.reason, "max-paths") && contains(cut.gaps.at(0), "max-paths"));

    put_text_file("more", "max-paths = 9\n");
    cx.load_options("more");
    only_fault(cx.explore(body), "assertion");

    expect_error(SX_ERROR_OPTION, "wrong", [] { sx::Context("wrong=1"); });
    setenv("SYMEXE_OPTIONS", "mistaken=1", 1);
    expect_error(SX_ERROR_OPTION, "SYMEXE_OPTIONS", [] { sx::Context(); });
    unsetenv("SYMEXE_OPTIONS");
}

void a_report_outlives_its_context(void **)
{
    sx::Report report = explore(body, "out=results");
    sx::Fault fault = only_fault(report, "assertion");
    assert_true(report.complete && report.paths == 3 && report.statistics.at("forks") == 2);
    assert_true(fault.message == "not -300" && fault.frames.at(0).line == fault.line);
    assert_true(fault.input.names() == std::vector<std::string>({"x", "way"}));
    assert_true(fault.input.bytes() == Bytes({0xd4, 0xfe, 1}));
    assert_true(sx::Context().load_input(fault.input_file).bytes() == fault.input.bytes());

    std::ostringstream text;
    text << report.verdict << '|' << sx::I8(-3) << '|' << report;
    assert_true(contains(text.str(), "refuted|-3|refuted: 1 fault") && text.str().back() == '\n');

    auto divides = [] { 1 / sx::symbol<int>("x"); };
    assert_true(contains(explore(divides, "check.division-by-zero=off").assumptions.at(0), "zero"));
    sx::Report pinned = explore([] { sx::concretize(sx::symbol<int>("x")); });
    assert_true(pinned.verdict == sx::Verdict::unknown && contains(pinned.reason, "pinned"));
}

void inputs_are_read_saved_and_replayed(void **)
{
    sx::Context cx;
    sx::Input input = cx.explore(body).faults.at(0).input;
    assert_true(input.value<short>("x") == -300 && input.value<unsigned long>("way") == 1);
    expect_error(SX_ERROR_ARGUMENT, "no \"y\"", [&] { input.value<short>("y"); });
    expect_error(SX_ERROR_ARGUMENT, "16 bits", [&] { input.value<int>("x"); });
    expect_error(SX_ERROR_ARGUMENT, "16 bits", [&] { input.value<unsigned char>("x"); });
    expect_error(SX_ERROR_IO, "No such file", [&] { input.save("absent/x.ktest"); });
    expect_error(SX_ERROR_IO, "absent", [&] { cx.load_input("absent"); });

    input.save("x.ktest");
    only_fault(cx.replay(body, cx.load_input("x.ktest")), "assertion");
    expect_verdict(cx.replay(body, cx.make_input({0, 0, 1})), sx::Verdict::unknown);
    expect_error(SX_ERROR_ARGUMENT, "does not fit", [&] { cx.replay(body, cx.make_input({})); });
    expect_error(SX_ERROR_ARGUMENT, "null", [&] { cx.replay(body, sx::Input()); });
    assert_true(sx::Input().names().empty() && sx::Input().bytes().empty());

    Bytes empty{1};
    cx.explore([&] {
        sx::symbolic_buffer("none", 0, 0);
        empty = sx::this_path().input().bytes("none");
    });
    assert_true(empty.empty());
}

void callbacks_see_the_run(void **)
{
    int forks = 0, released = 0, labelled = 0, inputs = 0, ranked = 0;
    std::vector<sx::Fault> faults;
    sx::Callbacks callbacks;
    callbacks.on_fork = [&](sx::Path parent, sx::Path child, sx::Bool condition) {
        forks += sx::query(!condition) == sx::Answer::impossible && parent.alive() &&
                 !to_string(condition).empty();
        child.set_data(&forks);
        return true;
    };
    callbacks.on_release = [&](sx::Path path) {
        released++;
        labelled += path.data() == &forks;
    };
    callbacks.on_input = [&](const sx::Input &input) { inputs += input.names().size() == 2; };
    callbacks.on_fault = [&](const sx::Fault &fault) { faults.push_back(fault); };
    callbacks.priority = [&](sx::Path) { return ranked++; };

    sx::Context first("search=custom");
    first.set_callbacks(callbacks);
    sx::Context cx = std::move(first);
    only_fault(cx.explore(body), "assertion");
    assert_true(forks == 2 && released == 3 && labelled == 2 && inputs == 3 && ranked == 3);
    assert_true(faults.size() == 1 && faults[0].input.value<short>("x") == -300);
    // NOLINTNEXTLINE(bugprone-use-after-move, clang-analyzer-cplusplus.Move)
    expect_error(SX_ERROR_STATE, "moved", [&] { first.explore(body); });

    expect_error(SX_ERROR_STATE, "during a run",
                 [&] { cx.explore([&] { cx.set_callbacks({}); }); });
    callbacks.on_fork = [](sx::Path, sx::Path, sx::Bool) { return false; };
    cx.set_callbacks(callbacks);
    assert_true(contains(cx.explore(body).reason, "discarded"));
    callbacks.on_fork = [](sx::Path, sx::Path, sx::Bool condition) -> bool { return condition; };
    cx.set_callbacks(callbacks);
    expect_error(SX_ERROR_STATE, "callback", [&] { cx.explore(body); });
}

void flips_go_to_the_callback(void **)
{
    Bytes found;
    sx::Callbacks callbacks;
    callbacks.want_flip = [](sx::Path, std::uint64_t address, bool side) {
        return side && address != 2;
    };
    callbacks.on_input = [&](const sx::Input &input) { found.push_back(input.bytes().at(0)); };
    sx::Context cx;
    cx.set_callbacks(callbacks);
    auto three_tests = [] {
        auto x = sx::symbol<std::uint8_t>("x");
        for (unsigned i = 1; i <= 3; i++) {
            sx::set_site(sx::Site(), i);
            if (x == 10 * i)
                return;
        }
    };
    cx.flip(three_tests, cx.make_input({0}));
    assert_true(found == Bytes({10, 30}));
}

void an_exception_of_any_callback_comes_out(void **)
{
    std::vector<sx::Callbacks> each(7);
    each[0].on_fork = [](sx::Path, sx::Path, sx::Bool) -> bool { throw Mine(); };
    each[1].on_release = [](sx::Path) { throw Mine(); };
    each[2].on_input = [](const sx::Input &) { throw Mine(); };
    each[3].on_fault = [](const sx::Fault &) { throw Mine(); };
    each[4].priority = [](sx::Path) -> double { throw Mine(); };
    each[5].want_flip = [](sx::Path, std::uint64_t, bool) -> bool { throw Mine(); };
    each[6].on_progress = [](const sx::Report &) { throw Mine(); };
    for (const sx::Callbacks &callbacks : each) {
        sx::Context cx(callbacks.priority ? "search=custom" : "");
        cx.set_callbacks(callbacks);
        thrown_by<Mine>([&] {
            if (callbacks.want_flip)
                cx.flip(body, cx.make_input({0, 0, 1}));
            cx.explore([&] {
                for (sx::U8 x = 0; callbacks.on_progress; x++) {
                }
                body();
            });
        });
        expect_verdict(cx.report(), sx::Verdict::invalid);
    }
}

void an_interruption_ends_the_run(void **)
{
    sx::Context cx;
    auto endless = [&] {
        for (sx::U8 x = 0;; x++)
            cx.interrupt();
    };
    assert_true(contains(cx.explore(endless).reason, "interrupt"));
    cx.interrupt();
    assert_true(cx.clear_interrupt() && !cx.clear_interrupt());
    only_fault(cx.explore(body), "assertion");
}

void handles_lead_to_the_c_api(void **)
{
    sx::Context cx;
    sx_set_unwind(cx.handle(), true);
    int went_on = 0;
    expect_proof(cx.explore([&] {
        auto x = sx::symbol<std::uint32_t>("x");
        auto turned = sx::U32::from_handle(sx_rotl(x.handle(), sx_lit(8)));
        sx::check(turned == (x << 8 | x >> 24) && sx::I8::from_handle(sx_lit(-2)) == -2);
        if (x > 5) {
            sx_assume(sx::this_path().handle(), sx_lit(0));
            went_on++;
        }
    }));
    assert_int_equal(went_on, 1);
    expect_error(SX_ERROR_ARGUMENT, "mismatched widths",
                 [&] { cx.explore([] { sx::U8::from_handle(sx::symbol<int>("x").handle()); }); });
}

void shards_know_their_body(void **)
{
    auto one = [] { body(); };
    auto other = [] { sx::choose("way", 3); };
    explore(one, "split=2 out=split");
    const char *first = "shard=split/shards/0001.shard out=first";
    assert_true(explore(one, first).paths > 0);
    assert_true(contains(thrown_by<sx::Error>([&] { explore(other, first); }).what(), "another"));

    expect_error(SX_ERROR_OPTION, "label", [] { explore(body, "split=2 out=plain"); });
    expect_error(SX_ERROR_OPTION, "label", [&] { explore(std::function<void()>(one), first); });
    explore(body, "split=2 out=plain label=body");
    assert_true(explore(body, "shard=plain/shards/0001.shard out=second label=body").paths > 0);
}

void floats_follow_the_languages_rules(void **)
{
    static_assert(std::is_same_v<decltype(sx::F32() * 2), sx::F32>);
    static_assert(std::is_same_v<decltype(sx::I64() + sx::F32()), sx::F32>);
    static_assert(std::is_same_v<decltype(0.5 / sx::F32()), sx::F64>);
    expect_proof(explore([] {
        sx::F64 x = -2.5F;
        x *= sx::U8(3);
        x -= 0.1F;
        const double plain = -2.5 * 3 - 0.1F;
        const sx::F64 same = x;
        sx::check(x == plain && -x / 7 == -plain / 7 && x + 1 > x);
        sx::check(x >= same && x <= same && !(x < same));
        sx::check(floor(x) == -8 && ceil(x) == -7 && trunc(x) == -7 && round(x) == -8 &&
                  rint(x) == -8);
        sx::check(sqrt(abs(x)) == std::sqrt(-plain) && fmod(x, 2) == std::fmod(plain, 2));
        sx::check(fma(x, x, 1) == std::fma(plain, plain, 1) && isnan(sqrt(x)) && isinf(x / 0));
        sx::check(sx::F32(1).bits() == 0x3f800000U && sx::F32(x) == static_cast<float>(plain));
        sx::check(within_ulps(x, std::nextafter(plain, 0), 1) && isfinite(+x) && bool(x));
        sx::F32 unit = sx::symbol<float>("unit");
        unit = sx::select(unit >= 0 && unit < 1, unit, 0);
        sx::check(sx::to_integer<std::uint8_t>(unit * 256) <= 255);
    }));
    sx::Report report = explore([] {
        sx::F64 x = sx::symbol<double>("x");
        sx::assume(x > 0 && x <= 1);
        sx::to_integer<std::uint8_t>(x * 256);
    });
    assert_true(only_fault(report, "signed-overflow").input.value<double>("x") == 1);
}

} // namespace

int main()
{
    const CMUnitTest tests[] = {
        scratch_test(options_are_set_or_refused),
        scratch_test(a_report_outlives_its_context),
        scratch_test(inputs_are_read_saved_and_replayed),
        cmocka_unit_test(floats_follow_the_languages_rules),
        cmocka_unit_test(callbacks_see_the_run),
        cmocka_unit_test(flips_go_to_the_callback),
        cmocka_unit_test(an_exception_of_any_callback_comes_out),
        cmocka_unit_test(an_interruption_ends_the_run),
        cmocka_unit_test(handles_lead_to_the_c_api),
        scratch_test(shards_know_their_body),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
