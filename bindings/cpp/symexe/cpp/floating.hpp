// Float<T>: a float or a double that may be symbolic, with the operators and conversions of a T.
#ifndef SYMEXE_CPP_FLOATING_HPP
#define SYMEXE_CPP_FLOATING_HPP

#include <cstring>
#include <limits>

#include <symexe/cpp/path.hpp>
#include <symexe/floating.h>

namespace symexe
{
inline namespace v1
{

template <class T> class Float;

namespace detail
{

template <class T>
inline constexpr bool is_real = std::is_same_v<T, float> || std::is_same_v<T, double>;
template <class T> inline constexpr sx_type real_type = sizeof(T) == 4 ? SX_F32 : SX_F64;
template <class T> using BitsOf = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

template <class X> inline constexpr bool is_float_class = false;
template <class T> inline constexpr bool is_float_class<Float<T>> = true;

// The plain type that any number stands for.
template <class X, class = int> struct ArithmeticOf : PlainOf<X> {
};
template <class T> struct ArithmeticOf<T, If<is_real<T>>> {
    using type = T;
};
template <class T> struct ArithmeticOf<Float<T>> : ArithmeticOf<T> {
};
template <class X> using Arithmetic = typename ArithmeticOf<X>::type;

// The usual arithmetic conversions, where a Float is among the operands.
template <class... X>
using CommonFloat =
    Float<std::enable_if_t<(is_float_class<X> || ...), decltype((Arithmetic<X>() + ...))>>;

} // namespace detail

// T is float or double. Operations round to the nearest, and a division by zero is no fault.
template <class T> class Float final
{
    static_assert(detail::is_real<T>, "Float<T> needs float or double, with no const or volatile");

  public:
    using value_type = T;
    using Bits = Int<detail::BitsOf<T>>;

    // Zero.
    constexpr Float() noexcept = default;

    template <class U, detail::If<detail::is_real<U> || detail::is_plain<U>()> = 0>
    Float(U plain) noexcept
    {
        const T number = static_cast<T>(plain);
        detail::BitsOf<T> word = 0;
        std::memcpy(&word, &number, sizeof word);
        bits_ = word;
    }

    template <class U>
    Float(const Float<U> &other)
        : Float(from_handle(sx_fconvert(other.handle(), 8 * sizeof(T), SX_TO_NEAREST)))
    {
    }

    template <class U>
    Float(const Int<U> &n)
        : Float(from_handle((std::is_signed_v<U> ? sx_ffrom_signed : sx_ffrom_unsigned)(
              n.handle(), 8 * sizeof(T), SX_TO_NEAREST)))
    {
    }

    template <class U>
    Float(const detail::Element<Int<U>> &element) : Float(detail::Access::loaded(element))
    {
    }

    // Forks, as an Int does.
    explicit operator bool() const
    {
        return static_cast<bool>(Bool::from_handle(sx_fne(handle(), sx_lit(0))));
    }

    // As std::bit_cast, which is also the way to and from memory.
    Bits bits() const { return bits_; }
    static Float from_bits(const Bits &bits)
    {
        Float made;
        made.bits_ = bits;
        return made;
    }

    // For the C API.
    sx_expr handle() const { return bits_.handle(); }
    static Float from_handle(sx_expr x) { return from_bits(Bits::from_handle(x)); }

    Float operator+() const { return *this; }
    Float operator-() const { return from_handle(sx_fneg(handle())); }

  private:
    Bits bits_;
};

using F32 = Float<float>;
using F64 = Float<double>;

#define SYMEXE_OPERATOR_(op, assign, function)                                                     \
    template <class A, class B, class R = detail::CommonFloat<A, B>>                               \
    R operator op(const A &a, const B &b)                                                          \
    {                                                                                              \
        const R left(a), right(b);                                                                 \
        return R::from_handle(function(left.handle(), right.handle(), SX_TO_NEAREST));             \
    }                                                                                              \
    template <class T, class B, class = detail::Arithmetic<B>>                                     \
    Float<T> &operator assign(Float<T> &a, const B &b)                                             \
    {                                                                                              \
        return a = a op b;                                                                         \
    }
SYMEXE_OPERATOR_(+, +=, sx_fadd)
SYMEXE_OPERATOR_(-, -=, sx_fsub)
SYMEXE_OPERATOR_(*, *=, sx_fmul)
SYMEXE_OPERATOR_(/, /=, sx_fdiv)
#undef SYMEXE_OPERATOR_

#define SYMEXE_COMPARISON_(op, function)                                                           \
    template <class A, class B, class R = detail::CommonFloat<A, B>>                               \
    Bool operator op(const A &a, const B &b)                                                       \
    {                                                                                              \
        const R left(a), right(b);                                                                 \
        return Bool::from_handle(function(left.handle(), right.handle()));                         \
    }
SYMEXE_COMPARISON_(==, sx_feq)
SYMEXE_COMPARISON_(!=, sx_fne)
SYMEXE_COMPARISON_(<, sx_flt)
SYMEXE_COMPARISON_(<=, sx_fle)
SYMEXE_COMPARISON_(>, sx_fgt)
SYMEXE_COMPARISON_(>=, sx_fge)
#undef SYMEXE_COMPARISON_

// As in <cmath>.
#define SYMEXE_FUNCTION_(name, function, rounding)                                                 \
    template <class T> Float<T> name(const Float<T> &x)                                            \
    {                                                                                              \
        return Float<T>::from_handle(function(x.handle(), rounding));                              \
    }
SYMEXE_FUNCTION_(sqrt, sx_fsqrt, SX_TO_NEAREST)
SYMEXE_FUNCTION_(rint, sx_fround, SX_TO_NEAREST)
SYMEXE_FUNCTION_(floor, sx_fround, SX_DOWNWARD)
SYMEXE_FUNCTION_(ceil, sx_fround, SX_UPWARD)
SYMEXE_FUNCTION_(trunc, sx_fround, SX_TOWARD_ZERO)
SYMEXE_FUNCTION_(round, sx_fround, SX_TIES_AWAY)
#undef SYMEXE_FUNCTION_

template <class T> Float<T> fabs(const Float<T> &x)
{
    return Float<T>::from_handle(sx_fabs(x.handle()));
}
template <class T> Float<T> abs(const Float<T> &x) { return fabs(x); }
template <class T> Bool isnan(const Float<T> &x) { return x != x; }
template <class T> Bool isinf(const Float<T> &x)
{
    return fabs(x) == std::numeric_limits<T>::infinity();
}
template <class T> Bool isfinite(const Float<T> &x)
{
    return fabs(x) < std::numeric_limits<T>::infinity();
}

template <class A, class B, class R = detail::CommonFloat<A, B>> R fmod(const A &a, const B &b)
{
    const R left(a), right(b);
    return R::from_handle(sx_fmod(left.handle(), right.handle()));
}

template <class A, class B, class C, class R = detail::CommonFloat<A, B, C>>
R fma(const A &a, const B &b, const C &c)
{
    const R first(a), second(b), third(c);
    return R::from_handle(sx_fma(first.handle(), second.handle(), third.handle(), SX_TO_NEAREST));
}

// As sx_fwithin().
template <class A, class B, class R = detail::CommonFloat<A, B>>
Bool within_ulps(const A &a, const B &b, std::uint64_t ulps)
{
    const R left(a), right(b);
    return Bool::from_handle(sx_fwithin(left.handle(), right.handle(), ulps));
}

template <class A, class B, class R = detail::CommonFloat<A, B>>
R select(detail::AnyInt condition, const A &then, const B &otherwise)
{
    const R first(then), second(otherwise);
    const detail::Run &run = detail::Run::at(condition.site);
    sx_expr test = detail::expr_of(run, condition, detail::kind_of<bool>);
    return R::from_handle(sx_ite(test, first.handle(), second.handle()));
}

// static_cast<I>(x). A number that I cannot hold is a fault, as for sx_cast().
template <class I, class T> Int<I> to_integer(const Float<T> &x, Site site = Site())
{
    static_assert(!std::is_same_v<I, bool>, "compare with zero instead");
    const detail::Run &run = detail::Run::at(site);
    return Int<I>::from_handle(
        sx_cast(run.path(), x.handle(), detail::real_type<T>, detail::type_of(detail::kind_of<I>)));
}

// A new input that may hold any float or any double, NaNs included.
template <class T, detail::If<detail::is_real<T>> = 0> Float<T> symbol(detail::Text name)
{
    return Float<T>::from_handle(
        sx_symbol(detail::Run::current().path(), name, detail::real_type<T>));
}

} // namespace v1
} // namespace symexe

#endif
