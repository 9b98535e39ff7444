// What a run found, as values that outlive it. The fields are those of report.h; a string that is
// null there is empty here. Later versions may append fields.
#ifndef SYMEXE_CPP_REPORT_HPP
#define SYMEXE_CPP_REPORT_HPP

#include <cstdint>
#include <iosfwd>
#include <map>
#include <string>
#include <vector>

#include <symexe/cpp/input.hpp>
#include <symexe/report.h>

namespace symexe
{
inline namespace v1
{

// A run throws rather than return `invalid`; only Context::report() shows it.
enum class Verdict {
    unknown = SX_UNKNOWN,
    proved = SX_PROVED,
    refuted = SX_REFUTED,
    invalid = SX_INVALID
};

struct Frame {
    std::string function, file;
    unsigned line = 0;
    std::string module;
    std::uint64_t address = 0;
};

struct Fault {
    std::string kind, message, function, file;
    unsigned line = 0;
    Input input;
    bool confirmed = false;
    std::string input_file;
    std::vector<Frame> frames;
    std::string note;
};

struct Report {
    Verdict verdict = Verdict::unknown;
    bool complete = false;
    std::string reason;
    std::uint64_t paths = 0;
    std::vector<Fault> faults;
    std::vector<std::string> gaps, assumptions, warnings;
    std::map<std::string, double> statistics;
    std::string text; // as sx_print_report() writes it
};

template <class Traits>
std::basic_ostream<char, Traits> &operator<<(std::basic_ostream<char, Traits> &to, Verdict verdict)
{
    return to << sx_verdict_name(static_cast<sx_verdict>(verdict));
}

template <class Traits>
std::basic_ostream<char, Traits> &operator<<(std::basic_ostream<char, Traits> &to,
                                             const Report &report)
{
    return to << report.text;
}

namespace detail
{

inline Fault copy_of(const sx_fault &from)
{
    Fault fault;
    fault.kind = string_of(from.kind);
    fault.message = string_of(from.message);
    fault.function = string_of(from.function);
    fault.file = string_of(from.file);
    fault.line = from.line;
    fault.input = Input(from.input);
    fault.confirmed = from.confirmed;
    fault.input_file = string_of(from.input_file);
    for (std::size_t i = 0; i < from.frame_count; i++) {
        const sx_frame &frame = *from.frames[i];
        fault.frames.push_back({string_of(frame.function), string_of(frame.file), frame.line,
                                string_of(frame.module), frame.address});
    }
    fault.note = string_of(from.note);
    return fault;
}

inline Report copy_of(const sx_report &from)
{
    Report report;
    report.verdict = static_cast<Verdict>(from.verdict);
    report.complete = from.complete;
    report.reason = string_of(from.reason);
    report.paths = from.paths;
    for (std::size_t i = 0; i < from.fault_count; i++)
        report.faults.push_back(copy_of(*from.faults[i]));
    report.gaps = {from.gaps, from.gaps + from.gap_count};
    report.assumptions = {from.assumptions, from.assumptions + from.assumption_count};
    report.warnings = {from.warnings, from.warnings + from.warning_count};
    for (std::size_t i = 0; i < from.statistic_count; i++)
        report.statistics[from.statistics[i]->name] = from.statistics[i]->value;
    report.text = formatted(
        [&](char *buffer, std::size_t size) { return sx_report_format(&from, buffer, size); });
    return report;
}

} // namespace detail
} // namespace v1
} // namespace symexe

#endif
