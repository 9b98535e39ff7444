/* Properties as GoogleTest tests, since 1.1. Header-only: libsymexe does not link GoogleTest.
 *
 * A property calls sx_any_*() and GoogleTest's assertions. It passes only on SX_PROVED, and
 * otherwise fails with the report: the inputs by name, the site, and how to replay it. */
#ifndef SYMEXE_GTEST_HPP
#define SYMEXE_GTEST_HPP

#include <gtest/gtest.h>

#include <symexe/cpp/test.hpp>

/* As TEST and TEST_F. A fixture is constructed, set up, torn down and destroyed on every path, and
 * its suite is set up once, for real. */
#define SX_PROPERTY(suite, name) SX_PROPERTY_WITH(suite, name, nullptr)
#define SX_PROPERTY_F(fixture, name) SX_PROPERTY_F_WITH(fixture, name, nullptr)

/* The same, with options as for sx_set_options(), or nullptr, and then any number of saved inputs'
 * files. Those are regression tests, which run before the proof. */
#define SX_PROPERTY_WITH(suite, name, ...)                                                         \
    struct SX_GTEST_CLASS_(suite, name) : ::testing::Test {                                        \
        static void Property(void *);                                                              \
    };                                                                                             \
    TEST(suite, name)                                                                              \
    {                                                                                              \
        ::symexe::detail::gtest_run<SX_GTEST_CLASS_(suite, name)::Property>(                       \
            __FILE__, __LINE__, nullptr, {__VA_ARGS__});                                           \
    }                                                                                              \
    void SX_GTEST_CLASS_(suite, name)::Property(void *)

#define SX_PROPERTY_F_WITH(fixture, name, ...)                                                     \
    struct SX_GTEST_CLASS_(fixture, name) : ::symexe::detail::GtestPath<fixture> {                 \
        void TestBody() override;                                                                  \
    };                                                                                             \
    GTEST_TEST_(fixture, name, ::symexe::detail::GtestSuite<fixture>,                              \
                ::testing::internal::GetTypeId<fixture>())                                         \
    {                                                                                              \
        ::symexe::detail::gtest_run<                                                               \
            ::symexe::detail::sx_gtest_fixture_<SX_GTEST_CLASS_(fixture, name)>>(                  \
            __FILE__, __LINE__, nullptr, {__VA_ARGS__});                                           \
    }                                                                                              \
    void SX_GTEST_CLASS_(fixture, name)::TestBody()

/* Inside any test, such as a TEST_P or a TYPED_TEST: proves a lambda that takes no arguments, and
 * reports as an EXPECT does. In the second form the lambda needs parentheses if it has commas. */
#define SX_PROVE(...) SX_PROVE_WITH((__VA_ARGS__), nullptr)
#define SX_PROVE_WITH(property, ...)                                                               \
    ::symexe::detail::gtest_prove(__FILE__, __LINE__, property, {__VA_ARGS__})

/* Everything below is private. */

#define SX_GTEST_CLASS_(suite, name) suite##_##name##_Property

namespace symexe
{
namespace detail
{

template <class Fixture> struct GtestPath : Fixture {
    void sx_run_()
    {
        this->SetUp();
        if (!::testing::Test::HasFatalFailure() && !::testing::Test::IsSkipped())
            this->TestBody();
        this->TearDown();
    }
    void TestBody() override = 0;
};

template <class Path> void sx_gtest_fixture_(void *) { Path().sx_run_(); }

/* The test that GoogleTest runs. It is of the fixture's suite, but constructs no fixture. */
template <class Fixture> struct GtestSuite : ::testing::Test {
    struct Opened : Fixture {
        using Fixture::SetUpTestSuite;
        using Fixture::TearDownTestSuite;
#ifndef GTEST_REMOVE_LEGACY_TEST_CASEAPI_
        using Fixture::SetUpTestCase;
        using Fixture::TearDownTestCase;
#endif
    };
    static void SetUpTestSuite()
    {
        Opened::SetUpTestSuite();
#ifndef GTEST_REMOVE_LEGACY_TEST_CASEAPI_
        Opened::SetUpTestCase();
#endif
    }
    static void TearDownTestSuite()
    {
        Opened::TearDownTestSuite();
#ifndef GTEST_REMOVE_LEGACY_TEST_CASEAPI_
        Opened::TearDownTestCase();
#endif
    }
};

/* In a program that has no symbols the engine cannot know GoogleTest's functions, and executes
 * them. So each path asks GoogleTest at its end. */
template <sx_property *property> void sx_gtest_checked_(void *user)
{
    property(user);
    if (::testing::Test::HasFailure())
        sx_check_expectation(
            false, "a GoogleTest assertion failed; a program that is not stripped shows which",
            nullptr, 0);
}

inline void gtest_skip() { GTEST_SKIP(); }

template <sx_property *property>
void gtest_run(const char *file, int line, void *user, const TestSettings &settings)
{
    const ::testing::TestInfo *test = ::testing::UnitTest::GetInstance()->current_test_info();
    std::string name = test ? std::string(test->test_suite_name()) + "." + test->name() : "test";
    sx_property *path = ::testing::Test::HasFailure() ? property : sx_gtest_checked_<property>;
    TestOutcome outcome = run_property(name, path, user, settings);
    set_debugger_stop(outcome.message, " GTEST_BREAK_ON_FAILURE=1", "");
    if (outcome.result == SX_TEST_FAILED)
        ADD_FAILURE_AT(file, line) << outcome.message;
    else if (outcome.result == SX_TEST_SKIPPED)
        gtest_skip();
    else
        fputs(outcome.message.c_str(), stdout);
}

template <class Property>
void gtest_prove(const char *file, int line, Property property, const TestSettings &settings)
{
    gtest_run<sx_call_property_<Property>>(file, line, &property, settings);
}

} // namespace detail
} // namespace symexe

#endif
