// Calls between a body and compiled code, as in native.h, with the types taken from the function's.
#ifndef SYMEXE_CPP_NATIVE_HPP
#define SYMEXE_CPP_NATIVE_HPP

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

#include <symexe/cpp/pointer.hpp>
#include <symexe/native.h>

namespace symexe
{
inline namespace v1
{

namespace detail
{

template <class T> struct Passed;

// What a pointer to a plain T points at in symbolic memory. Structures are just bytes.
template <class T, class = int> struct Stored {
    using type = void;
};
template <class T> struct Stored<T, If<std::is_integral_v<T> && sizeof(T) <= 8>> {
    using type = T;
};
template <class T> struct Stored<T *> {
    using type = typename Passed<T *>::type;
};

template <class T, bool = std::is_enum_v<T>> struct Underlying {
    using type = T;
};
template <class T> struct Underlying<T, true> : std::underlying_type<T> {
};

// How a parameter or a result of the plain type T travels: as a `type`, in an sx_value.
template <class T> struct Passed {
    static_assert(std::is_integral_v<T> || std::is_enum_v<T>,
                  "compiled code is called with integers and pointers only");
    using Integer = typename Underlying<T>::type;
    using type = Int<Integer>;
    static constexpr Kind kind = kind_of<Integer>;
    static constexpr sx_type c_type = type_of(kind);

    template <class A> static sx_value pack(const Run &run, const A &argument)
    {
        if constexpr (std::is_same_v<A, T> || is_plain<A>()) {
            return {widened(run, number_of(static_cast<Integer>(argument))), {}};
        } else {
            sx_expr x = expr_of(run, number_of(argument), kind);
            return {widened(run, {value_of(run, x), kind}), {}};
        }
    }

    static type unpack(const Run &run, const sx_value &v)
    {
        return type::from_handle(convert(run, v.value, stored(kind), kind));
    }
};

template <class T> struct Passed<T *> {
    using Bare = typename Stored<std::remove_cv_t<T>>::type;
    using type = Ptr<std::conditional_t<std::is_const_v<T>, const Bare, Bare>>;
    static constexpr sx_type c_type = SX_PTR;

    template <class A> static sx_value pack(const Run &run, const A &argument)
    {
        if constexpr (std::is_convertible_v<A, T *>)
            return {constant(run, reinterpret_cast<std::uintptr_t>(static_cast<T *>(argument))),
                    {}};
        else
            return {{}, type(Access::loaded(argument)).handle()};
    }

    static type unpack(const Run &, const sx_value &v) { return type::from_handle(v.pointer); }
};

template <> struct Passed<void> {
    using type = void;
    static constexpr sx_type c_type = SX_VOID;
    static void unpack(const Run &, const sx_value &) {}
};

template <class F> sx_function erased(F *function)
{
    static_assert(std::is_function_v<F>, "this needs a function, or a lambda with a + before it");
    return reinterpret_cast<sx_function>(function);
}

// The `user` of a C model.
template <class Code, class R, class... Parameters> struct Model {
    Session &session;
    Code code;

    template <std::size_t... I>
    sx_value call(const Run &run, [[maybe_unused]] const sx_value *values,
                  std::index_sequence<I...>)
    {
        if constexpr (std::is_void_v<R>) {
            code(Passed<Parameters>::unpack(run, values[I])...);
            return {};
        } else {
            return Passed<R>::pack(run, code(Passed<Parameters>::unpack(run, values[I])...));
        }
    }

    static sx_value enter(sx_path *path, const sx_value *values, void *user)
    {
        Model &self = *static_cast<Model *>(user);
        sx_value result{};
        Run run(self.session, path);
        run.enter(
            [&] { result = self.call(run, values, std::index_sequence_for<Parameters...>()); });
        return result;
    }
};

// T in the grammar of docs/equivalence.md.
template <class T> std::string signature_word()
{
    static_assert(std::is_integral_v<T>, "only functions of integers need no signature");
    if (std::is_same_v<T, bool>)
        return "bool";
    return (std::is_signed_v<T> ? "i" : "u") + std::to_string(kind_of<T>.bits);
}

template <class R, class... Parameters> std::string signature_of(R (*)(Parameters...))
{
    std::string list;
    ((list += (list.empty() ? "" : ", ") + signature_word<Parameters>()), ...);
    return signature_word<R>() + "(" + list + ")";
}

} // namespace detail

// Runs a compiled function on this path, forking where it branches. Each argument converts to its
// parameter as in C. For a pointer, pass a Ptr, or a plain pointer to the host's own memory.
template <class R, class... Parameters, class... Arguments>
typename detail::Passed<R>::type call(R (*function)(Parameters...), Arguments... arguments)
{
    static_assert(sizeof...(Arguments) == sizeof...(Parameters), "wrong number of arguments");
    using detail::Passed;
    const detail::Run &run = detail::Run::current();
    const sx_value values[] = {Passed<Parameters>::pack(run, arguments)..., {}};
    sx_value result = sx_call(run.path(), Passed<R>::c_type, detail::erased(function), values,
                              sizeof...(Parameters));
    return Passed<R>::unpack(run, run.checked(result));
}

} // namespace v1
} // namespace symexe

#endif
