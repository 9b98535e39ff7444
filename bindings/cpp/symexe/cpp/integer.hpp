// Int<T>: an integer that may be symbolic, with the operators and conversions of a plain T.
#ifndef SYMEXE_CPP_INTEGER_HPP
#define SYMEXE_CPP_INTEGER_HPP

#include <cstdint>
#include <iosfwd>
#include <limits>
#include <string>

#include <symexe/cpp/operand.hpp>

namespace symexe
{
inline namespace v1
{

namespace detail
{

template <class T> class Operators<Int<T>>
{
    using Self = Operand<Int<T>>;
    using Promoted = Int<decltype(+T())>;

#define SYMEXE_OPERATOR_(op, how)                                                                  \
    template <class B, class R = decltype(T() op Plain<B>(1))>                                     \
    friend Int<R> operator op(Self a, B b)                                                         \
    {                                                                                              \
        return Access::make<Int<R>>(compute(number_of(a.value), how, number_of(b), a.site));       \
    }                                                                                              \
    template <class A, If<is_plain<A>()> = 0, class R = decltype(A() op T(1))>                     \
    friend Int<R> operator op(A a, Self b)                                                         \
    {                                                                                              \
        return Access::make<Int<R>>(compute(number_of(a), how, number_of(b.value), b.site));       \
    }
    SYMEXE_OPERATOR_(+, SX_ADD)
    SYMEXE_OPERATOR_(-, SX_SUB)
    SYMEXE_OPERATOR_(*, SX_MUL)
    SYMEXE_OPERATOR_(/, SX_DIV)
    SYMEXE_OPERATOR_(%, SX_REM)
    SYMEXE_OPERATOR_(<<, SX_SHL)
    SYMEXE_OPERATOR_(>>, SX_SHR)
    SYMEXE_OPERATOR_(&, sx_and)
    SYMEXE_OPERATOR_(|, sx_or)
    SYMEXE_OPERATOR_(^, sx_xor)
#undef SYMEXE_OPERATOR_

    friend Promoted operator+(Self x) { return Promoted(x.value, x.site); }

    friend Promoted operator-(Self x)
    {
        return Access::make<Promoted>(compute(number_of(0), SX_SUB, number_of(x.value), x.site));
    }

    friend Promoted operator~(Self x)
    {
        return Access::make<Promoted>(complement(number_of(x.value), x.site));
    }
};

// Lets a Bool, and no other Int, become a bool unasked, so that `return a < b;` compiles.
template <class T> struct ImplicitBranch {
};
template <> struct ImplicitBranch<bool> {
    // A template, since a plain conversion would go on from bool to any number.
    template <class B, If<std::is_same_v<B, bool>> = 0> operator B() const
    {
        return branch(number_of(static_cast<const Int<B> &>(*this)));
    }
};

} // namespace detail

// T is bool or any integer type of up to 64 bits. Nothing converts an Int to a plain number: see
// enumerate(). One that an operation made serves only in that run of the body.
template <class T>
class Int final : public detail::ImplicitBranch<T>,
                  detail::Operators<Int<T>>,
                  detail::Assignments<Int<T>, Int<T>, Int<T> &>
{
    static_assert(std::is_integral_v<T> && sizeof(T) <= 8 && std::is_same_v<T, std::decay_t<T>>,
                  "Int<T> needs an integer type of up to 64 bits, with no const or volatile");

  public:
    using value_type = T;

    // Zero.
    constexpr Int() noexcept = default;

    template <class U, detail::If<detail::is_plain<U>()> = 0>
    constexpr Int(U plain) noexcept : contents_(detail::number_of(static_cast<T>(plain)).value)
    {
    }

    template <class U>
    Int(const Int<U> &other, Site site = Site())
        : contents_(detail::converted(detail::number_of(other), detail::kind_of<T>, site))
    {
    }

    template <class U>
    Int(detail::Element<Int<U>> element, Site site = Site())
        : Int(detail::Access::loaded(element), site)
    {
    }

    // Not to a temporary, such as what a Ptr<const T> reads.
    Int &operator=(const Int &) & = default;
    Int(const Int &) = default;

    // Forks: the body runs once for each answer that some input gives.
    explicit operator bool() const { return detail::branch(detail::number_of(*this)); }

    Int<bool> operator!() const
    {
        return detail::Access::make<Int<bool>>(detail::is_zero(detail::number_of(*this)));
    }

    // For the C API.
    sx_expr handle() const
    {
        return detail::expr_of(detail::Run::current(), detail::number_of(*this));
    }

    // `x` must be as wide as T, or a literal that fits.
    static Int from_handle(sx_expr x)
    {
        const detail::Run &run = detail::Run::current();
        sx_expr sized = sx_or(detail::constant(run, 0, detail::kind_of<T>), x);
        return detail::Access::make<Int>(detail::value_of(run, sized));
    }

  private:
    friend struct detail::Access;
    detail::Value contents_{};
};

using Bool = Int<bool>;
using U8 = Int<std::uint8_t>;
using U16 = Int<std::uint16_t>;
using U32 = Int<std::uint32_t>;
using U64 = Int<std::uint64_t>;
using I8 = Int<std::int8_t>;
using I16 = Int<std::int16_t>;
using I32 = Int<std::int32_t>;
using I64 = Int<std::int64_t>;

namespace detail
{

// Found through the base classes. One function serves all types, and is thus not ambiguous with its
// own reversal in C++20.
#define SYMEXE_COMPARISON_(op, if_unsigned, if_signed)                                             \
    inline Bool operator op(AnyInt a, AnyInt b)                                                    \
    {                                                                                              \
        return Access::make<Bool>(combine(a, if_unsigned, if_signed, b, a.site));                  \
    }
SYMEXE_COMPARISON_(==, sx_eq, sx_eq)
SYMEXE_COMPARISON_(!=, sx_ne, sx_ne)
SYMEXE_COMPARISON_(<, sx_ult, sx_slt)
SYMEXE_COMPARISON_(<=, sx_ule, sx_sle)
SYMEXE_COMPARISON_(>, sx_ugt, sx_sgt)
SYMEXE_COMPARISON_(>=, sx_uge, sx_sge)
#undef SYMEXE_COMPARISON_

} // namespace detail

// `condition ? then : otherwise` with C's type and no fork. Both sides are evaluated.
template <class A, class B,
          class R = std::decay_t<decltype(true ? detail::Plain<A>() : detail::Plain<B>())>>
Int<R> select(detail::AnyInt condition, A then, B otherwise)
{
    using namespace detail;
    Number first = number_of(then), second = number_of(otherwise);
    const Run &run = Run::at(condition.site);
    sx_expr test = expr_of(run, condition, kind_of<bool>);
    // The side that is not chosen is not converted, so it can be no fault.
    sx_expr a = sx_ite(test, expr_of(run, first), sx_lit(0));
    sx_expr b = sx_ite(test, sx_lit(0), expr_of(run, second));
    a = convert(run, a, first.kind, kind_of<R>);
    b = convert(run, b, second.kind, kind_of<R>);
    return Access::make<Int<R>>(value_of(run, sx_ite(test, a, b)));
}

// The bytes in reverse order, as for a big-endian field.
template <class X, class T = detail::Plain<X>> Int<T> byteswap(X x)
{
    static_assert(!std::is_same_v<T, bool>, "a Bool has no bytes");
    return Int<T>::from_handle(sx_bswap(Int<T>(detail::Access::loaded(x)).handle()));
}

// The value or its formula, for people to read.
template <class T> std::string to_string(const Int<T> &x)
{
    detail::Value value = detail::Access::contents(x);
    sx_expr expr = value.mark ? x.handle() : sx_expr{};
    if (!value.mark || sx_as_const(expr, &value.plain))
        return std::to_string(+static_cast<T>(value.plain));
    return detail::formatted(
        [&](char *buffer, std::size_t size) { return sx_expr_format(expr, buffer, size); });
}

template <class Traits, class T>
std::basic_ostream<char, Traits> &operator<<(std::basic_ostream<char, Traits> &to, const Int<T> &x)
{
    return to << to_string(x);
}

} // namespace v1
} // namespace symexe

// Without this, max() would quietly be zero.
template <class T> class std::numeric_limits<symexe::Int<T>> : public std::numeric_limits<T>
{
  public:
    static constexpr symexe::Int<T>(min)() noexcept { return (std::numeric_limits<T>::min)(); }
    static constexpr symexe::Int<T>(max)() noexcept { return (std::numeric_limits<T>::max)(); }
    static constexpr symexe::Int<T> lowest() noexcept { return std::numeric_limits<T>::lowest(); }
};

#endif
