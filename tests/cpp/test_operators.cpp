// The operators and conversions of Int, against the compiler's types and the processor's values.
#include <climits>
#include <cstdint>
#include <vector>

#include "common.hpp"

// The point is to write what these warn of.
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#pragma GCC diagnostic ignored "-Wsign-compare"
#pragma GCC diagnostic ignored "-Wbool-operation"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wint-in-bool-context"
#endif
// NOLINTBEGIN(bugprone-narrowing-conversions, bugprone-signed-char-misuse, bugprone-macro-*)

namespace
{

using std::uint64_t;
using sx::Int;

template <class A, class B> constexpr bool same = std::is_same_v<A, B>;

template <class X> X make();

// What must not compile, since it would pin a value or mean something else than in C.
#define COMPILES(name, expression)                                                                 \
    template <class X, class = void> constexpr bool name = false;                                  \
    template <class X> constexpr bool name<X, decltype(void(expression))> = true
COMPILES(indexes_plain_array, std::declval<int *>()[make<X>()]);
COMPILES(adds_to_plain, std::declval<int &>() += make<X>());
COMPILES(adds_fraction, make<X>() + 0.5);
COMPILES(compares_with_fraction, make<X>() < 0.5);
COMPILES(adds_one, make<X>() + 1);
COMPILES(takes_one, make<X>() = 1);

template <class X> constexpr bool stays_symbolic()
{
    static_assert(!std::is_constructible_v<int, X> && !std::is_constructible_v<unsigned char, X>);
    static_assert(!std::is_constructible_v<double, X> && !std::is_constructible_v<X, double>);
    static_assert(!indexes_plain_array<X> && !adds_to_plain<X>);
    static_assert(!adds_fraction<X> && !compares_with_fraction<X>);
    return adds_one<X> && takes_one<X>;
}

using Element = decltype(*sx::Ptr<int>());
static_assert(indexes_plain_array<int> && adds_to_plain<int> && adds_fraction<int>);
static_assert(compares_with_fraction<int>);
static_assert(!stays_symbolic<sx::I32>() && !stays_symbolic<sx::Bool>(),
              "no temporary is assigned");
static_assert(stays_symbolic<Element>() && takes_one<sx::I32 &>);
static_assert(std::is_convertible_v<sx::Bool, bool> && !std::is_convertible_v<sx::I32, bool>);
static_assert(!adds_one<Element &> && !takes_one<Element &>, "`auto x = *p` has not read yet");
static_assert(!std::is_constructible_v<sx::I32, Element &> &&
              !std::is_move_constructible_v<Element>);
static_assert(same<decltype(*sx::Ptr<const int>()), sx::I32>);
static_assert(!std::is_convertible_v<sx::Ptr<const int>, sx::Ptr<int>>);
static_assert(!std::is_convertible_v<sx::Ptr<void>, sx::Ptr<int>>);
static_assert(std::is_trivially_copyable_v<sx::U64> && std::is_trivially_copyable_v<sx::Ptr<int>>);

enum Small { FIVE = 5 };
enum Wide : unsigned long { HUGE_ONE = 1UL << 40 };
enum class Scoped { one };
static_assert(same<decltype(sx::U8() + FIVE), Int<decltype(std::uint8_t() + FIVE)>>);
static_assert(same<decltype(HUGE_ONE - sx::I32()), Int<unsigned long>>);
static_assert(!std::is_constructible_v<sx::I32, Scoped>);
static_assert(same<decltype(Int<char32_t>() + L'a'), Int<decltype(char32_t() + L'a')>>);
static_assert(same<decltype(Int<long long>() + 1UL), Int<unsigned long long>>);

template <class T> uint64_t bits(T x) { return static_cast<uint64_t>(x); }
template <class T> uint64_t bits(Int<T> x) { return bits(sx::enumerate(x)); }

// Which fault `a op b` is in the type R; null if it is defined.
template <class R> const char *hazard(char op, R a, R b)
{
    R unused;
    bool overflows = op == '+'   ? __builtin_add_overflow(a, b, &unused)
                     : op == '-' ? __builtin_sub_overflow(a, b, &unused)
                                 : op == '*' && __builtin_mul_overflow(a, b, &unused);
    if (overflows && std::is_signed_v<R>)
        return "signed-overflow";
    if (op != '/' && op != '%')
        return nullptr;
    if (b == 0)
        return "division-by-zero";
    bool too_great = std::is_signed_v<R> && a == std::numeric_limits<R>::min() && b == R(-1);
    return too_great ? "division-overflow" : nullptr;
}

template <class R> const char *shift_hazard(char op, R a, uint64_t count)
{
    R unused;
    if (count >= 8 * sizeof a)
        return "oversized-shift";
    bool overflows = op == '<' && __builtin_mul_overflow(a, uint64_t{1} << count, &unused);
    return overflows && std::is_signed_v<R> ? "signed-overflow" : nullptr;
}

struct Outcome {
    const char *fault; // what C leaves undefined
    bool agrees;       // in every form, with the processor
};

// With `force`, an undefined operation is done all the same, though only on symbolic values.
using Trial = Outcome (*)(unsigned which, uint64_t first, uint64_t second, bool force);
constexpr unsigned OPERATIONS = 18;

#define ARITHMETIC(number, op, assign, problem, result)                                            \
    case number: {                                                                                 \
        static_assert(same<decltype(x op y), Int<decltype(a op b)>>);                              \
        static_assert(same<decltype(x op b), Int<decltype(a op b)>>);                              \
        static_assert(same<decltype(a op y), Int<decltype(a op b)>>);                              \
        static_assert(same<decltype(x assign y), Int<A> &>);                                       \
        const char *fault = problem;                                                               \
        if (fault)                                                                                 \
            return {fault, !force || bits(x op y)};                                                \
        auto wanted = result;                                                                      \
        return {nullptr, bits(x op y) == bits(wanted) && bits(x op b) == bits(wanted) &&           \
                             bits(a op y) == bits(wanted) && bits(x assign y) == bits(A(wanted))}; \
    }
#define PLAIN(number, op, assign) ARITHMETIC(number, op, assign, hazard<R>(#op[0], a, b), a op b)
#define COMPARISON(number, op)                                                                     \
    case number:                                                                                   \
        static_assert(same<decltype(x op y), sx::Bool>);                                           \
        return {nullptr,                                                                           \
                bits(x op y) == (a op b) && bits(x op b) == (a op b) && bits(a op y) == (a op b)};

template <class A, class B>
Outcome trial(unsigned which, uint64_t first, uint64_t second, bool force)
{
    using R = decltype(A() + B());
    using Promoted = decltype(+A());
    const A a = static_cast<A>(first);
    const B b = static_cast<B>(second);
    Int<A> x = a;
    const Int<B> y = b;
    switch (which) {
        PLAIN(0, +, +=)
        PLAIN(1, -, -=)
        PLAIN(2, *, *=)
        PLAIN(3, /, /=)
        PLAIN(4, %, %=)
        PLAIN(5, &, &=)
        PLAIN(6, |, |=)
        PLAIN(7, ^, ^=)
        // C++17 leaves a negative value's shift undefined; the library gives the processor's.
        ARITHMETIC(8, <<, <<=, shift_hazard<Promoted>('<', a, b), Promoted(bits(a) << b))
        ARITHMETIC(9, >>, >>=, shift_hazard<Promoted>('>', a, b), a >> b)
        COMPARISON(10, ==)
        COMPARISON(11, !=)
        COMPARISON(12, <)
        COMPARISON(13, <=)
        COMPARISON(14, >)
        COMPARISON(15, >=)
    case 16:
        return {nullptr, bits(Int<B>(x)) == bits(B(a)) && bits(Int<B>(a)) == bits(B(a))};
    default:
        static_assert(same<decltype(sx::select(y, x, y)), Int<std::decay_t<decltype(b ? a : b)>>>);
        return {nullptr, bits(sx::select(y, x, y)) == bits(b ? a : b) &&
                             bits(sx::select(!y, a, y)) == bits(!b ? a : b)};
    }
}

// Each way in which two types can meet. Every pair would take too long to compile.
const Trial trials[] = {
    trial<bool, bool>,
    trial<bool, char>,
    trial<signed char, unsigned char>,
    trial<unsigned char, long>,
    trial<short, unsigned>,
    trial<unsigned short, unsigned short>,
    trial<int, int>,
    trial<int, unsigned>,
    trial<int, unsigned long>,
    trial<unsigned, signed char>,
    trial<unsigned, long>,
    trial<long, long>,
    trial<long, unsigned>,
    trial<unsigned long, short>,
    trial<long long, unsigned long>,
};

// For every pair, the result's type is the compiler's, and so is the type of the computation.
template <class A, class B> constexpr bool meet_as_in_c()
{
    using R = decltype(A() + B());
    static_assert(same<decltype(Int<A>() * Int<B>()), Int<R>>);
    static_assert(same<decltype(Int<A>() << Int<B>()), Int<decltype(A() << B())>>);
    constexpr auto used = common(sx::detail::kind_of<A>, sx::detail::kind_of<B>);
    static_assert(used.bits == 8 * sizeof(R) && used.is_signed == std::is_signed_v<R>);
    return true;
}

template <class A, class... Bs> constexpr bool meets_each = (meet_as_in_c<A, Bs>() && ...);
template <class... Types> constexpr bool all_meet = (meets_each<Types, Types...> && ...);
static_assert(
    all_meet<bool, signed char, unsigned short, int, unsigned, long, unsigned long, long long>);

// Half are at or beside an edge of some type.
uint64_t next_number(uint64_t &seed)
{
    seed = seed * 6364136223846793005 + 1442695040888963407;
    uint64_t random = seed ^ seed >> 29;
    const unsigned edges[] = {0, 0, 3, 5, 6, 7, 8, 15, 16, 31, 31, 32, 63, 63};
    uint64_t near = (uint64_t{1} << edges[(seed >> 32) % std::size(edges)]) + (seed >> 50) % 3 - 1;
    switch (seed >> 61) {
    case 0:
        return random;
    case 1:
        return random % 70;
    case 2:
    case 3:
        return -near;
    default:
        return near;
    }
}

struct Case {
    Trial run;
    unsigned which;
    uint64_t first, second;
    const char *fault;
};

void check_pair(Trial run, uint64_t seed, std::vector<Case> &wrong, std::vector<Case> &undefined)
{
    const uint64_t corners[][2] = {{0, 0}, {bits(INT_MIN), bits(-1)}, {bits(LONG_MIN), bits(-1)}};
    for (unsigned round = 0; round < 300; round++) {
        bool corner = round < std::size(corners);
        uint64_t first = corner ? corners[round][0] : next_number(seed);
        uint64_t second = corner ? corners[round][1] : next_number(seed);
        for (unsigned which = 0; which < OPERATIONS; which++) {
            Outcome outcome = run(which, first, second, false);
            if (!outcome.agrees)
                wrong.push_back({run, which, first, second, nullptr});
            if (outcome.fault && round < 40)
                undefined.push_back({run, which, first, second, outcome.fault});
        }
    }
}

void binary_operators_agree_with_the_processor(void **)
{
    std::vector<Case> wrong, undefined;
    sx::Context cx;
    uint64_t seed = 0;
    for (Trial run : trials) {
        seed++;
        expect_proof(cx.explore([&] { check_pair(run, seed, wrong, undefined); }));
        for (const Case &c : wrong)
            print_error("pair %lu, operation %u on %#lx and %#lx\n", seed, c.which, c.first,
                        c.second);
        assert_true(wrong.empty());
    }
    assert_true(undefined.size() > 500);
    for (const Case &c : undefined)
        only_fault(cx.explore([&] { c.run(c.which, c.first, c.second, true); }), c.fault);
}

template <class T> void check_unary(uint64_t number)
{
    using Promoted = decltype(+T());
    T a = static_cast<T>(number);
    Int<T> x = a;
    static_assert(same<decltype(+x), Int<Promoted>> && same<decltype(-x), Int<Promoted>>);
    static_assert(same<decltype(~x), Int<Promoted>> && same<decltype(!x), sx::Bool>);
    sx::check(bits(+x) == bits(+a) && bits(~x) == bits(~+a) && bits(!x) == !a);
    sx::check(static_cast<bool>(x) == static_cast<bool>(a));
    sx::check(to_string(x) == std::to_string(a) && to_string(+x) == std::to_string(a));
    if (!hazard<Promoted>('-', 0, a))
        sx::check(bits(-x) == bits(-a));
    if constexpr (!same<T, bool>) {
        static_assert(same<decltype(++x), Int<T> &> && same<decltype(x--), Int<T>>);
        sx::check(bits(byteswap(x)) == bits(T(__builtin_bswap64(a) >> (64 - 8 * sizeof a))));
        if (!hazard<Promoted>('+', a, 1))
            sx::check(bits(x++) == bits(a++) && bits(--x) == bits(--a));
        if (!hazard<Promoted>('-', a, 1))
            sx::check(bits(x--) == bits(a--) && bits(++x) == bits(++a));
    }
}

void unary_operators_agree_with_the_processor(void **)
{
    expect_proof(explore([] {
        uint64_t seed = 1;
        for (int round = 0; round < 200; round++)
            for (auto one_type : {check_unary<bool>, check_unary<char>, check_unary<unsigned char>,
                                  check_unary<short>, check_unary<int>, check_unary<unsigned>,
                                  check_unary<long long>, check_unary<unsigned long>})
                one_type(next_number(seed));
    }));
    auto negated = only_fault(explore([] { -sx::symbol<int>("x"); }), "signed-overflow");
    assert_true(negated.input.value<int>("x") == INT_MIN);
    auto raised = only_fault(explore([] {
                                 auto x = sx::symbol<long>("x");
                                 x++;
                             }),
                             "signed-overflow");
    assert_true(raised.input.value<long>("x") == LONG_MAX);
}

void enumerators_and_limits_are_the_plain_ones(void **)
{
    expect_proof(explore([] {
        sx::check(sx::I32(-1) < FIVE && !(sx::I32(-1) < HUGE_ONE));
        sx::check(std::numeric_limits<sx::I16>::max() == SHRT_MAX);
        sx::check(std::numeric_limits<sx::I16>::lowest() == SHRT_MIN);
        static_assert(std::numeric_limits<sx::U8>::digits == 8);
    }));
}

void conversions_follow_their_options(void **)
{
    auto narrow = [] { return void(sx::U8(sx::symbol<std::uint16_t>("x"))); };
    expect_proof(explore(narrow));
    auto lost = only_fault(explore(narrow, "check.lossy-cast=fault"), "lossy-cast");
    assert_true(lost.input.value<unsigned>("x") > 255);

    auto mixed = [] { sx::symbol<int>("x") + 1U; };
    expect_proof(explore(mixed));
    auto changed = only_fault(explore(mixed, "check.sign-change=fault"), "sign-change");
    assert_true(changed.input.value<int>("x") < 0);
    only_fault(explore(mixed, "check.unsigned-wrap=fault"), "unsigned-wrap");

    // Neither a promotion, nor an index, nor a side that is not chosen changes a value.
    expect_proof(explore(
        [] {
            auto x = sx::symbol<std::int8_t>("x");
            sx::select(x >= 0, x + x, 0U);
            sx::U8 byte = (sx::alloc("bytes", 256) + 128)[x];
            sx::check(byte == 0);
        },
        "check.sign-change=fault check.lossy-cast=fault"));
}

} // namespace
// NOLINTEND(bugprone-narrowing-conversions, bugprone-signed-char-misuse, bugprone-macro-*)

int main()
{
    const CMUnitTest tests[] = {
        cmocka_unit_test(binary_operators_agree_with_the_processor),
        cmocka_unit_test(unary_operators_agree_with_the_processor),
        cmocka_unit_test(enumerators_and_limits_are_the_plain_ones),
        cmocka_unit_test(conversions_follow_their_options),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
