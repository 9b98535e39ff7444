// Concrete test cases, as values.
#ifndef SYMEXE_CPP_INPUT_HPP
#define SYMEXE_CPP_INPUT_HPP

#include <cerrno>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include <symexe/cpp/error.hpp>
#include <symexe/input.h>

namespace symexe
{
inline namespace v1
{

// Named byte strings, as in input.h. It belongs to no context, never changes, and is cheap to copy.
class Input
{
  public:
    // An empty one.
    Input() = default;

    // A copy of the C API's.
    explicit Input(const sx_input *input) : input_(sx_input_copy(input), sx_input_free)
    {
        if (input && !input_)
            throw Error(SX_ERROR_MEMORY, "sx_input_copy: out of memory");
    }

    // In the order in which they were made symbolic. Raw bytes have the name "".
    std::vector<std::string> names() const
    {
        std::vector<std::string> all;
        const std::uint8_t *start = nullptr;
        while (const char *name = sx_input_at(handle(), all.size(), &start, nullptr))
            all.emplace_back(name);
        return all;
    }

    // All the bytes, end to end.
    std::vector<std::uint8_t> bytes() const
    {
        std::size_t size = 0;
        const std::uint8_t *start = sx_input_bytes(handle(), &size);
        return {start, start + size};
    }

    // This and value() throw Error if there is no such name.
    std::vector<std::uint8_t> bytes(detail::Text name) const
    {
        std::size_t size = 0;
        const std::uint8_t *start = sx_input_find(handle(), name, &size);
        if (!start)
            throw Error(SX_ERROR_ARGUMENT, "the input has no " + quoted(name));
        return {start, start + size};
    }

    // A signed or a floating-point T must be as wide as the input, and an unsigned one at least as
    // wide.
    template <class T> T value(detail::Text name) const
    {
        static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8, "T must be a plain number type");
        std::size_t size = bytes(name).size();
        if (size > sizeof(T) || (std::is_signed_v<T> && size != sizeof(T)))
            throw Error(SX_ERROR_ARGUMENT, "the input " + quoted(name) + " has " +
                                               std::to_string(8 * size) + " bits, and T has " +
                                               std::to_string(8 * sizeof(T)));
        if constexpr (std::is_floating_point_v<T>)
            return static_cast<T>(sx_input_float(handle(), name));
        else
            return static_cast<T>(sx_input_value(handle(), name));
    }

    // In KLEE's format if the name ends in ".ktest", and else as raw bytes.
    void save(detail::Text file) const
    {
        sx_status status = sx_input_save(handle(), file);
        if (status == SX_OK)
            return;
        std::string cause = status == SX_ERROR_IO       ? std::strerror(errno)
                            : status == SX_ERROR_MEMORY ? "out of memory"
                                                        : "the input or the name is not valid";
        throw Error(status, "cannot save " + quoted(file) + ": " + cause);
    }

    // For the C API; null for an Input().
    const sx_input *handle() const noexcept { return input_.get(); }

  private:
    static std::string quoted(const char *name) { return '"' + detail::string_of(name) + '"'; }

    std::shared_ptr<sx_input> input_;
};

namespace detail
{

inline Input adopt(sx_input *input)
{
    const std::unique_ptr<sx_input, void (*)(sx_input *)> owner(input, sx_input_free);
    return Input(input);
}

} // namespace detail
} // namespace v1
} // namespace symexe

#endif
