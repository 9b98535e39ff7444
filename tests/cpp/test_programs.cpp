// Code that is written once for plain and symbolic types, against brute force; and memory.
#include <algorithm>
#include <cstdint>
#include <set>
#include <utility>

#include "common.hpp"

// Like much real code, the programs lean on C's implicit conversions.
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#pragma GCC diagnostic ignored "-Wsign-compare"
// NOLINTBEGIN(bugprone-narrowing-conversions, bugprone-signed-char-misuse)

namespace
{

using std::uint8_t;
using sx::Ptr;

template <class T> using Plain = T;

template <template <class> class N> struct Mixing {
    template <class P> static N<int> run(N<uint8_t> a, N<uint8_t> b, P)
    {
        N<std::int8_t> low = a;
        N<short> mixed = low * b - ~a;
        mixed >>= b & 3;
        low += 100;
        N<int> result = (mixed < 7U) + 2 * (low / (b | 1) < 0) + 4 * !(a % 5);
        if (mixed > -300 && (a ^ b) != 0x55)
            result |= (-mixed & 3) << 3;
        else if (low || !b)
            result -= a > b ? N<int>(low) % 3 : N<int>(40);
        return result;
    }
};

template <template <class> class N> struct Sorting {
    template <class P> static N<int> run(N<uint8_t> a, N<uint8_t> b, P)
    {
        N<int> items[] = {a >> 5, b & 7, (a + b) % 6, 3};
        std::sort(items, items + 4, [](N<int> x, N<int> y) -> bool { return x > y; });
        N<unsigned> ones = 0;
        for (N<uint8_t> rest = a & 0x13; rest; rest &= rest - 1)
            ++ones;
        return std::max(items[1] - items[2], items[3]) * 4 + ones;
    }
};

// `words` has eight elements, all zero.
template <template <class> class N> struct Pointing {
    template <class P> static N<int> run(N<uint8_t> a, N<uint8_t> b, P words)
    {
        using std::swap;
        P end = words + 8, at = end - (a & 3) - 1;
        words[b % 8] = words[1] = -2;
        *at-- += 5;
        N<int> before = (*at)++;
        words[2] -= words[a >> 5] * 3;
        swap(words[0], at[1]);
        N<int> sum = before + (end - at);
        for (P p = words; p < end && *p != 1; ++p)
            sum += *p + !p[0];
        return sum;
    }
};

// Each result must be reached, no other may be, and each path's input must give that path's result.
template <template <template <class> class> class Program> void agrees_with_brute_force(void **)
{
    auto plainly = [](unsigned a, unsigned b) {
        short words[8] = {};
        return Program<Plain>::run(a, b, +words);
    };
    std::set<int> wanted, found;
    for (unsigned both = 0; both < 1 << 16; both++)
        wanted.insert(plainly(both >> 8, both & 0xff));

    int result = 0, wrong = 0;
    sx::Context cx;
    sx::Callbacks callbacks;
    callbacks.on_input = [&](const sx::Input &input) {
        wrong += plainly(input.value<uint8_t>("a"), input.value<uint8_t>("b")) != result;
        found.insert(result);
    };
    cx.set_callbacks(callbacks);
    expect_proof(cx.explore([&] {
        auto a = sx::symbol<uint8_t>("a"), b = sx::symbol<uint8_t>("b");
        result = sx::enumerate(Program<sx::Int>::run(a, b, sx::alloc<short>("words", 8)));
    }));
    assert_int_equal(wrong, 0);
    assert_true(wanted.size() > 10 && found == wanted);

    // And for one value of b, every a gives its very result.
    int table[256];
    for (unsigned a = 0; a < 256; a++)
        table[a] = plainly(a, 0xc5);
    expect_proof(explore([&] {
        auto a = sx::symbol<uint8_t>("a");
        sx::I32 got = Program<sx::Int>::run(a, 0xc5, sx::alloc<short>("words", 8));
        sx::check(got == sx::alloc_copy("table", table, 256)[a]);
    }));
}

void logical_operators_stop_short(void **)
{
    sx::Report report = explore([] {
        auto x = sx::symbol<uint8_t>("x");
        if (x != 0 && 100 / x > 10)
            sx::check(x < 10);
    });
    expect_proof(report);
    assert_int_equal(report.paths, 3);
    auto both = [] {
        auto x = sx::symbol<uint8_t>("x");
        sx::assume((x > 3) & (x < 9));
        sx::check(sx::query(x == 3) == sx::Answer::impossible);
        sx::check(sx::query(x == 4) == sx::Answer::possible);
        sx::check(sx::example(x) < 9);
    };
    expect_proof(explore(both));
    assert_int_equal(explore(both).paths, 1);
}

void faults_name_their_own_lines(void **)
{
    const unsigned first = __LINE__ + 5;
    sx::Report report = explore([] {
        auto x = sx::symbol<int>("x");
        Ptr<int> p = sx::alloc<int>("p", 2);
        auto next = [] { return sx::symbol<int>("n"); };
        x + 1;
        7 / next();
        x *= next();
        p[next()] = 0;
        sx::I32 read = *(p + next());
        sx::check(next() != read, "differs");
        sx::check(next() != 0, "message", "own-kind");
        sx::free(p + (next() & 1));
    });
    const char *kinds[] = {
        "signed-overflow",    "division-by-zero", "signed-overflow", "out-of-bounds-write",
        "out-of-bounds-read", "assertion",        "own-kind",        "invalid-free"};
    assert_int_equal(report.faults.size(), std::size(kinds));
    for (unsigned i = 0; i < std::size(kinds); i++) {
        assert_string_equal(report.faults[i].kind.c_str(), kinds[i]);
        assert_string_equal(report.faults[i].file.c_str(), __FILE__);
        assert_int_equal(report.faults[i].line, first + i);
        assert_true(report.faults[i].confirmed);
    }
    sx::Fault own = only_fault(explore([] {
                                   sx::set_site(sx::Site("guest.s", 12), 0x40);
                                   sx::symbol<int>("x") + 1;
                               }),
                               "signed-overflow");
    assert_true(own.file == "guest.s" && own.line == 12 && own.frames.at(0).address == 0x40);
}

void accesses_are_checked_in_elements(void **)
{
    sx::Fault past = only_fault(explore([] {
                                    auto i = sx::symbol<uint8_t>("i");
                                    if (i <= 4)
                                        sx::alloc<std::uint32_t>("words", 4)[i] = 1;
                                }),
                                "out-of-bounds-write");
    assert_int_equal(past.input.value<uint8_t>("i"), 4);
    only_fault(explore([] { sx::alloc<int>("p", 4).narrow(2)[2] = 0; }), "out-of-bounds-write");
    only_fault(explore([] { *Ptr<const int>(); }), "null-dereference");
    only_fault(explore([] { sx::alloc("a", 1) - sx::alloc("b", 1); }), "invalid-pointer");
    only_fault(explore([] {
                   auto p = sx::alloc("p", 1);
                   sx::make_read_only(p);
                   ++*p;
               }),
               "read-only-write");
    only_fault(explore([] {
                   auto p = sx::alloc("p", 1);
                   sx::free(p);
                   p[0] = 1;
               }),
               "use-after-free");
    only_fault(explore([] { sx::alloc("p", 1); }, "check.leak=fault"), "leak");
    sx::Report unwritten = explore([] { sx::check(*sx::alloc_uninitialized("p", 1) == 0); });
    assert_true(unwritten.faults.at(0).kind == "uninitialized");
}

void huge_counts_do_not_wrap_around(void **)
{
    constexpr std::uint64_t wraps = std::uint64_t{1} << 62;
    only_fault(explore([] { sx::alloc<int>("p", 1)[wraps] = 0; }), "invalid-pointer");
    expect_proof(explore([] {
        auto p = sx::alloc<int>("p", 2);
        sx::check(!p.in_bounds(wraps + 1) && p.in_bounds(2) && !(p + 2).in_bounds());
        (p + 1)[-1L] = 1;
    }));
    expect_error(SX_ERROR_ARGUMENT, "does not fit",
                 [] { explore([] { sx::symbolic_array<int>("p", wraps + 1); }); });
    expect_error(SX_ERROR_ARGUMENT, "null",
                 [] { explore([] { sx::alloc_copy<int>("p", nullptr, 1); }); });
}

void memory_is_little_endian_bytes(void **)
{
    expect_proof(explore([] {
        auto x = sx::symbol<std::uint32_t>("x");
        Ptr<uint8_t> wire = sx::alloc("wire", 8);
        *(wire + 1).cast<std::uint32_t>() = byteswap(x);
        sx::check(wire[1] == x >> 24 && wire[4] == (x & 0xff));
        sx::copy_bytes(wire, wire + 1, 4);
        sx::check(sx::byteswap(*wire.cast<std::uint32_t>()) == x);
        sx::fill_bytes(wire, 0xfe, 8);
        sx::check(wire.cast<short>()[3] == -258 && wire.cast<bool>()[0] == 1);
        wire.cast<bool>()[0] = x | 256;
        sx::check(wire[0] == 1);
        sx::make_symbolic("fresh", wire, 1);
        sx::check(sx::query(wire[0] == 77) == sx::Answer::possible && wire[1] == 0xfe);
    }));
    sx::Fault found = only_fault(explore([] {
                                     auto text = sx::symbolic_buffer("text", 0, 5);
                                     auto words = sx::symbolic_array<short>("words", 2);
                                     if (text.size_bytes() == 2 && text[0] == 'o' && !words[0])
                                         sx::check(text[1] != 'k' || words[1] != -2);
                                 }),
                                 "assertion");
    assert_true(found.input.bytes("text") == std::vector<uint8_t>({'o', 'k'}));
    assert_true(found.input.bytes("words") == std::vector<uint8_t>({0, 0, 0xfe, 0xff}));
}

void pointers_keep_their_bounds_in_memory(void **)
{
    sx::Fault found = only_fault(explore([] {
                                     auto rows = sx::alloc<Ptr<int>>("rows", 2);
                                     rows[0] = sx::alloc<int>("long", 3);
                                     rows[1] = sx::alloc<int>("short", 2);
                                     rows[sx::symbol<bool>("second")][2] = 1;
                                 }),
                                 "out-of-bounds-write");
    assert_true(found.input.value<bool>("second") && contains(found.message, "short"));
    expect_proof(explore([] {
        Ptr<int> p = sx::alloc<int>("p", 3), none;
        auto slot = sx::alloc<Ptr<int>>("slot", 1);
        sx::check(!*slot && slot[0] == nullptr && !none && none.size_bytes() == 0);
        *slot = p;
        *slot += 2;
        **slot = 9;
        Ptr<const int> last = (*slot)--;
        sx::check(*last == 9 && last - p == 2 && p - last == -2 && *slot == 1 + p);
        sx::check(last > p && last >= last && p <= *slot && p != last && p);
        sx::check(last.offset_bytes() == 8 && none.offset_bytes() == 0);
        sx::check(*Ptr<int>::from_address(p.address() + 8) == 9);
        auto present = sx::symbol<bool>("present");
        sx::check((sx::select(present, p, nullptr) != nullptr) == present);
    }));
}

} // namespace
// NOLINTEND(bugprone-narrowing-conversions, bugprone-signed-char-misuse)

int main()
{
    const CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_brute_force<Mixing>),
        cmocka_unit_test(agrees_with_brute_force<Sorting>),
        cmocka_unit_test(agrees_with_brute_force<Pointing>),
        cmocka_unit_test(logical_operators_stop_short),
        cmocka_unit_test(faults_name_their_own_lines),
        cmocka_unit_test(accesses_are_checked_in_elements),
        cmocka_unit_test(huge_counts_do_not_wrap_around),
        cmocka_unit_test(memory_is_little_endian_bytes),
        cmocka_unit_test(pointers_keep_their_bounds_in_memory),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
