// The two things that the binding throws.
#ifndef SYMEXE_CPP_ERROR_HPP
#define SYMEXE_CPP_ERROR_HPP

#include <stdexcept>
#include <string>

#include <symexe/context.h>

namespace symexe
{
inline namespace v1
{

namespace detail
{

class Run;

// A string argument of either kind, which lives as long as the call.
class Text
{
  public:
    Text(const char *text) noexcept : text_(text) {}
    Text(const std::string &text) noexcept : text_(text.c_str()) {}
    operator const char *() const noexcept { return text_; }

  private:
    const char *text_;
};

inline std::string string_of(const char *text) { return text ? text : ""; }

// The whole text of a function that writes as snprintf() does.
template <class Format> std::string formatted(Format format)
{
    std::string text(format(nullptr, 0) + 1, '\0');
    format(text.data(), text.size());
    text.pop_back();
    return text;
}

} // namespace detail

// The caller's mistake, or a lack of something. A fault in the code under test is never one.
class Error : public std::runtime_error
{
  public:
    Error(sx_status status, const std::string &message)
        : std::runtime_error(message), status_(status)
    {
    }

    sx_status status() const noexcept { return status_; }

  private:
    sx_status status_;
};

// Leaves a body whose path has died. It is no std::exception, so that handlers for those let it
// pass. A body that swallows it changes no verdict: the next operation throws it again.
class PathEnded
{
    friend class detail::Run;
    explicit PathEnded() = default;
};

} // namespace v1
} // namespace symexe

#endif
