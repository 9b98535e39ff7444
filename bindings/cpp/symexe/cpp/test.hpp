/* What gtest.hpp and catch2.hpp share: a property as a call of sx_run_test(). It needs only C++11,
 * and is not part of symexe.hpp. */
#ifndef SYMEXE_CPP_TEST_HPP
#define SYMEXE_CPP_TEST_HPP

#include <memory>
#include <string>
#include <vector>

#include <symexe/symexe.h>

namespace symexe
{
namespace detail
{

struct TestSettings {
    template <class... Files>
    TestSettings(const char *options_ = nullptr, const Files &...files)
        : options(options_), input_files{std::string(files)...}
    {
    }
    const char *options;
    std::vector<std::string> input_files;
};

struct TestOutcome {
    sx_test_result result;
    std::string message;
};

/* A report leaves out the frames of functions that are named like this one. */
template <class Property> void sx_call_property_(void *property)
{
    (*static_cast<Property *>(property))();
}

/* The saved inputs come first, since they are quick, and the first failure ends the test. */
inline TestOutcome run_property(const std::string &name, sx_property *property, void *user,
                                const TestSettings &settings)
{
    TestOutcome outcome = {SX_TEST_PASSED, ""};
    for (size_t i = 0; i <= settings.input_files.size() && outcome.result != SX_TEST_FAILED; i++) {
        /* A real call may throw, so the context frees itself. */
        std::unique_ptr<sx_context, void (*)(sx_context *)> cx(sx_context_new(), sx_context_free);
        sx_test test = {};
        test.size = sizeof test;
        test.name = name.c_str();
        test.property = property;
        test.user = user;
        test.options = settings.options;
        if (i < settings.input_files.size())
            test.input_file = settings.input_files[i].c_str();
        const char *replay = getenv("SYMEXE_REPLAY"), *message = "";
        if (test.input_file && replay && *replay)
            continue;
        outcome.result = sx_run_test(cx.get(), &test, &message);
        outcome.message = message;
    }
    return outcome;
}

/* The commands of sx_run_test() make cmocka stop in the debugger. This gives them another
 * framework's variable in its place, or its argument at their end. */
inline void set_debugger_stop(std::string &message, const char *variable, const char *argument)
{
    const std::string cmockas = " CMOCKA_TEST_ABORT=1";
    for (size_t at = 0; (at = message.find(cmockas + " gdb ", at)) != std::string::npos;) {
        message.replace(at, cmockas.size(), variable);
        message.insert(message.find('\n', at), argument);
    }
}

} // namespace detail
} // namespace symexe

#endif
