/* Properties as test cases of Catch2, version 2 or 3, since 1.1. Header-only: libsymexe does not
 * link Catch2.
 *
 * A property calls sx_any_*() and Catch2's assertions. It passes only on SX_PROVED, and otherwise
 * fails with the report: the inputs by name, the site, and how to replay it. */
#ifndef SYMEXE_CATCH2_HPP
#define SYMEXE_CATCH2_HPP

#ifdef INTERNAL_CATCH_TEST /* the user has chosen one */
#elif __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#else
#include <catch2/catch.hpp>
#endif
#if !defined(TWOBLUECUBES_SINGLE_INCLUDE_CATCH_HPP_INCLUDED) &&                                    \
    !defined(CATCH_AMALGAMATED_HPP_INCLUDED)
#include <catch2/interfaces/catch_interfaces_capture.hpp>
#endif

#include <symexe/cpp/test.hpp>

/* As TEST_CASE and TEST_CASE_METHOD: a name, and perhaps tags. A fixture is constructed and
 * destroyed on every path. */
#define SX_PROPERTY(...) SX_CATCH2_CASE_(SX_CATCH2_CLASS_, (__VA_ARGS__), SX_CATCH2_NONE_, nullptr)
#define SX_PROPERTY_METHOD(fixture, ...)                                                           \
    SX_CATCH2_CASE_(SX_CATCH2_CLASS_, (__VA_ARGS__), fixture, nullptr)

/* The same, with options as for sx_set_options(), or nullptr, and then any number of saved inputs'
 * files. Those are regression tests, which run before the proof. */
#define SX_PROPERTY_WITH(name, tags, ...)                                                          \
    SX_CATCH2_CASE_(SX_CATCH2_CLASS_, (name, tags), SX_CATCH2_NONE_, __VA_ARGS__)
#define SX_PROPERTY_METHOD_WITH(fixture, name, tags, ...)                                          \
    SX_CATCH2_CASE_(SX_CATCH2_CLASS_, (name, tags), fixture, __VA_ARGS__)

/* Inside any test case, as in a SECTION or after a GENERATE: proves a lambda that takes no
 * arguments, and reports as a CHECK does. In the second form the lambda needs parentheses if it has
 * commas. */
#define SX_PROVE(...) SX_PROVE_WITH((__VA_ARGS__), nullptr)
#define SX_PROVE_WITH(property, ...)                                                               \
    SX_CATCH2_TELL_(::symexe::detail::catch2_prove(property, {__VA_ARGS__}))

/* Everything below is private. */

#ifdef CATCH_CONFIG_PREFIX_ALL
#define SX_CATCH2_(macro) CATCH_##macro
#else
#define SX_CATCH2_(macro) macro
#endif
#if defined(SKIP) || defined(CATCH_SKIP)
#define SX_CATCH2_SKIP_ SX_CATCH2_(SKIP)
#else
#define SX_CATCH2_SKIP_ SX_CATCH2_(WARN)
#endif

#define SX_CATCH2_TELL_(...)                                                                       \
    do {                                                                                           \
        ::symexe::detail::TestOutcome sx_outcome_ = __VA_ARGS__;                                   \
        if (sx_outcome_.result == SX_TEST_FAILED)                                                  \
            SX_CATCH2_(FAIL_CHECK)(sx_outcome_.message);                                           \
        else if (sx_outcome_.result == SX_TEST_SKIPPED)                                            \
            SX_CATCH2_SKIP_("the property is skipped");                                            \
        else                                                                                       \
            SX_CATCH2_(SUCCEED)("proved");                                                         \
    } while (false)

#define SX_CATCH2_NONE_ ::symexe::detail::NoFixture
#define SX_CATCH2_CLASS_ INTERNAL_CATCH_UNIQUE_NAME(SxProperty)
#define SX_CATCH2_CASE_(type, description, fixture, ...)                                           \
    namespace                                                                                      \
    {                                                                                              \
    struct type : fixture {                                                                        \
        void property();                                                                           \
    };                                                                                             \
    }                                                                                              \
    SX_CATCH2_(TEST_CASE) description                                                              \
    {                                                                                              \
        SX_CATCH2_TELL_(::symexe::detail::catch2_run(::symexe::detail::sx_catch2_fixture_<type>,   \
                                                     nullptr, {__VA_ARGS__}));                     \
    }                                                                                              \
    void type::property()

namespace symexe
{
namespace detail
{

struct NoFixture {
};

template <class Path> void sx_catch2_fixture_(void *) { Path().property(); }

/* The engine knows Catch2's functions by their symbols. Without them it would miss every failure.
 */
inline bool catch2_failures_are_missed()
{
    std::unique_ptr<sx_context, void (*)(sx_context *)> cx(sx_context_new(), sx_context_free);
    sx_property *fails = [](void *) { SX_CATCH2_(CHECK)(false); };
    sx_verdict verdict = sx_prove(cx.get(), fails, nullptr);
    return verdict == SX_PROVED || verdict == SX_UNKNOWN;
}

/* Catch2 shows no text for a pass, and would break a command's line. So those go to standard error,
 * since standard output may hold a reporter's XML. */
inline TestOutcome catch2_run(sx_property *property, void *user, const TestSettings &settings)
{
    static const bool is_blind = catch2_failures_are_missed();
    if (is_blind)
        return {SX_TEST_FAILED,
                "unknown: the engine cannot see Catch2's assertions; is the program stripped?"};
    TestOutcome outcome =
        run_property(::Catch::getResultCapture().getCurrentTestName(), property, user, settings);
    set_debugger_stop(outcome.message, "", " --break");
    size_t own = outcome.result == SX_TEST_FAILED ? outcome.message.find("\nTo run just") : 0;
    if (own != std::string::npos) {
        fputs(outcome.message.c_str() + own, stderr);
        outcome.message.erase(own);
    }
    return outcome;
}

template <class Property> TestOutcome catch2_prove(Property property, const TestSettings &settings)
{
    return catch2_run(sx_call_property_<Property>, &property, settings);
}

} // namespace detail
} // namespace symexe

#endif
