// Making, ending, copying and filling objects, as in memory.h. Objects end with their path, so only
// the option "check.leak" calls for free().
#ifndef SYMEXE_CPP_MEMORY_HPP
#define SYMEXE_CPP_MEMORY_HPP

#include <cstddef>
#include <cstdint>
#include <vector>

#include <symexe/cpp/pointer.hpp>

namespace symexe
{
inline namespace v1
{

namespace detail
{

template <class T> std::size_t plain_size_of(const Run &run, std::size_t count)
{
    constexpr auto each = static_cast<std::size_t>(Pointee<T>::bytes);
    if (count <= SIZE_MAX / each)
        return count * each;
    run.refuse(SX_ERROR_ARGUMENT, "the size of so many elements does not fit a size_t");
    return 0;
}

} // namespace detail

// `count` elements, all zero. The name appears in faults.
template <class T = std::uint8_t> Ptr<T> alloc(detail::Text name, detail::AnyInt count)
{
    const detail::Run &run = detail::Run::at(count.site);
    sx_expr size = detail::size_of(run, count, detail::Pointee<T>::bytes);
    return Ptr<T>::from_handle(sx_alloc(run.path(), name, size));
}

// The same, but an unwritten element may hold anything.
template <class T = std::uint8_t>
Ptr<T> alloc_uninitialized(detail::Text name, detail::AnyInt count)
{
    const detail::Run &run = detail::Run::at(count.site);
    sx_expr size = detail::size_of(run, count, detail::Pointee<T>::bytes);
    return Ptr<T>::from_handle(sx_alloc_uninitialized(run.path(), name, size));
}

// An object that starts as a copy of the host's integers.
template <class T> Ptr<T> alloc_copy(detail::Text name, const T *elements, std::size_t count)
{
    const detail::Run &run = detail::Run::current();
    std::size_t size = detail::plain_size_of<T>(run, count);
    std::vector<std::uint8_t> bytes(elements ? size : 0);
    for (std::size_t i = 0; i < bytes.size(); i++) {
        std::uint64_t element = detail::number_of(elements[i / sizeof(T)]).value.plain;
        bytes[i] = static_cast<std::uint8_t>(element >> 8 * (i % sizeof(T)));
    }
    return Ptr<T>::from_handle(
        sx_alloc_copy(run.path(), name, elements ? bytes.data() : nullptr, size));
}

// An object whose `count` elements are a new input.
template <class T = std::uint8_t> Ptr<T> symbolic_array(detail::Text name, std::size_t count)
{
    const detail::Run &run = detail::Run::current();
    std::size_t size = detail::plain_size_of<T>(run, count);
    return Ptr<T>::from_handle(sx_symbolic_bytes(run.path(), name, size));
}

// The size is an input too, from `least` to `most` bytes: see Ptr::size_bytes().
inline Ptr<std::uint8_t> symbolic_buffer(detail::Text name, std::size_t least, std::size_t most)
{
    sx_path *path = detail::Run::current().path();
    return Ptr<std::uint8_t>::from_handle(sx_symbolic_buffer(path, name, least, most));
}

// Overwrites `bytes` bytes with a new input.
inline void make_symbolic(detail::Text name, const Ptr<void> &at, std::size_t bytes,
                          Site site = Site())
{
    const detail::Run &run = detail::Run::at(site);
    sx_make_symbolic(run.path(), name, at.handle(), bytes);
    run.leave_if_dead();
}

// From now on, a write to any part of the object is a fault.
inline void make_read_only(const Ptr<const void> &object, Site site = Site())
{
    const detail::Run &run = detail::Run::at(site);
    sx_make_read_only(run.path(), object.handle());
    run.leave_if_dead();
}

// Ends an object's life. It suits a destructor: it never throws PathEnded, and outside a body it
// does nothing.
inline void free(const Ptr<const void> &object, Site site = Site())
{
    const NoUnwind in_destructor;
    if (detail::Run::find())
        sx_free(detail::Run::at(site).path(), object.handle());
}

// As memmove().
inline void copy_bytes(const Ptr<void> &to, const Ptr<const void> &from, detail::AnyInt bytes)
{
    const detail::Run &run = detail::Run::at(bytes.site);
    sx_copy(run.path(), to.handle(), from.handle(), detail::widened(run, bytes));
    run.leave_if_dead();
}

// As memset().
inline void fill_bytes(const Ptr<void> &to, const U8 &byte, detail::AnyInt bytes)
{
    const detail::Run &run = detail::Run::at(bytes.site);
    sx_fill(run.path(), to.handle(), byte.handle(), detail::widened(run, bytes));
    run.leave_if_dead();
}

} // namespace v1
} // namespace symexe

#endif
