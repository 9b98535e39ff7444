// What the tests of the C++ binding share. cmocka's assertions leave by longjmp, so none of them
// stands inside a body.
#ifndef TESTS_CPP_COMMON_HPP
#define TESTS_CPP_COMMON_HPP

#include <string>

extern "C" {
#include "common/unit.h"
}

// After cmocka, whose macros have such names as fail and skip.
#include <symexe/symexe.hpp>
#undef fail

namespace sx = symexe;

template <class Code> sx::Report explore(Code body, const char *options = "")
{
    return sx::Context(options).explore(body);
}

inline void expect_verdict(const sx::Report &report, sx::Verdict verdict, sx::Site at = sx::Site())
{
    if (report.verdict != verdict)
        print_error("%s", report.text.c_str());
    _assert_true(report.verdict == verdict, "the verdict", at.file, static_cast<int>(at.line));
}

inline void expect_proof(const sx::Report &report, sx::Site at = sx::Site())
{
    expect_verdict(report, sx::Verdict::proved, at);
}

// The report's one fault, which must be confirmed.
inline sx::Fault only_fault(const sx::Report &report, const char *kind, sx::Site at = sx::Site())
{
    expect_verdict(report, sx::Verdict::refuted, at);
    bool right = report.faults.size() == 1 && report.faults[0].kind == kind;
    if (!right)
        print_error("%s", report.text.c_str());
    _assert_true(right && report.faults[0].confirmed, kind, at.file, static_cast<int>(at.line));
    return report.faults[0];
}

inline bool contains(const std::string &text, const char *part)
{
    return text.find(part) != std::string::npos;
}

// The E that `code` throws.
template <class E, class Code> E thrown_by(Code code, sx::Site at = sx::Site())
{
    try {
        code();
    } catch (const E &thrown) {
        return thrown;
    }
    _assert_true(false, "an exception", at.file, static_cast<int>(at.line));
    std::terminate();
}

template <class Code>
void expect_error(sx_status status, const char *part, Code code, sx::Site at = sx::Site())
{
    auto error = thrown_by<sx::Error>(code, at);
    _assert_true(error.status() == status && contains(error.what(), part), error.what(), at.file,
                 static_cast<int>(at.line));
}

#endif
