// What may stand beside an operator, and the parameter types through which an operator learns its
// caller's line: an operator can have no default argument, but a converting constructor can.
#ifndef SYMEXE_CPP_OPERAND_HPP
#define SYMEXE_CPP_OPERAND_HPP

#include <type_traits>
#include <utility>

#include <symexe/cpp/arithmetic.hpp>

namespace symexe
{
inline namespace v1
{

template <class T> class Int;
template <class T> class Ptr;

namespace detail
{

// `*p`, which holds a V. Everything takes it by value and it cannot be copied, so it serves only in
// the expression that made it.
template <class V> class Element;

template <bool Condition> using If = std::enable_if_t<Condition, int>;

template <class T> constexpr bool is_plain()
{
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>)
        return std::is_convertible_v<T, long long> && sizeof(T) <= 8;
    else
        return false;
}

// The plain type that an integer operand stands for; other types have none.
template <class X, class = int> struct PlainOf {
};
template <class T> struct PlainOf<T, If<is_plain<T>()>> {
    using type = T;
};
template <class T> struct PlainOf<Int<T>> : PlainOf<T> {
};
template <class T> struct PlainOf<Element<Int<T>>> : PlainOf<T> {
};
template <class X> using Plain = typename PlainOf<X>::type;

// The binding's way into its own classes.
struct Access {
    template <class V, class Contents> static V make(const Contents &contents)
    {
        V made;
        made.contents_ = contents;
        return made;
    }

    template <class V> static const auto &contents(const V &x) { return x.contents_; }

    template <class X> static const X &loaded(const X &x) { return x; }
    template <class V> static V loaded(const Element<V> &element) { return element.load(); }

    template <class V> static V store(const Element<V> &element, const V &value)
    {
        element.store(value);
        return value;
    }

    template <class V, class Place> static Element<V> element(const Place &place, Site site)
    {
        return Element<V>(place, site);
    }

    template <class V> static Element<V> again(const Element<V> &element)
    {
        return Element<V>(element.place_, element.site_);
    }
};

template <class T, If<is_plain<T>()> = 0> constexpr Number number_of(T x)
{
    return {{{}, 0, static_cast<std::uint64_t>(+x)}, kind_of<decltype(+x)>};
}

template <class T> Number number_of(const Int<T> &x) { return {Access::contents(x), kind_of<T>}; }

template <class T> Number number_of(const Element<Int<T>> &x)
{
    return number_of(Access::loaded(x));
}

// Any integer, plain or symbolic.
struct AnyInt : Number {
    template <class X, class = Plain<X>>
    AnyInt(X x, Site where = Site()) : Number(number_of(x)), site(where)
    {
    }

    Site site;
};

// Exactly a V, or an element that holds one.
template <class V> struct Operand {
    Operand(const V &x, Site where = Site()) : value(x), site(where) {}
    Operand(Element<V> x, Site where = Site()) : value(Access::loaded(x)), site(where) {}

    V value;
    Site site;
};

// The left side of a compound assignment: X is a variable's type, or an element's.
template <class X> struct Target {
    Target(X &x, Site where = Site()) : variable(x), site(where) {}
    X get() const { return variable; }
    X &set(const X &value) const { return variable = value; }

    X &variable;
    Site site;
};

template <class V> struct Target<Element<V>> {
    Target(Element<V> x, Site where = Site()) : element(Access::again(x)), site(where) {}
    V get() const { return Access::loaded(element); }
    V set(const V &value) const { return Access::store(element, value); }

    Element<V> element;
    Site site;
};

// Gives X, which holds a V, a compound assignment for each operator that V has.
template <class X, class V, class Result> class Assignments
{
#define SYMEXE_ASSIGNMENT_(assign, op)                                                             \
    template <class B, class = Plain<B>,                                                           \
              class = decltype(std::declval<Operand<V>>() op std::declval<Plain<B>>())>            \
    friend Result operator assign(Target<X> a, B b)                                                \
    {                                                                                              \
        auto right = Access::loaded(b);                                                            \
        return a.set(V(Operand<V>(a.get(), a.site) op right, a.site));                             \
    }
    SYMEXE_ASSIGNMENT_(+=, +)
    SYMEXE_ASSIGNMENT_(-=, -)
    SYMEXE_ASSIGNMENT_(*=, *)
    SYMEXE_ASSIGNMENT_(/=, /)
    SYMEXE_ASSIGNMENT_(%=, %)
    SYMEXE_ASSIGNMENT_(&=, &)
    SYMEXE_ASSIGNMENT_(|=, |)
    SYMEXE_ASSIGNMENT_(^=, ^)
    SYMEXE_ASSIGNMENT_(<<=, <<)
    SYMEXE_ASSIGNMENT_(>>=, >>)
#undef SYMEXE_ASSIGNMENT_

    static V stepped(const V &x, bool up, Site site)
    {
        return V(up ? Operand<V>(x, site) + 1 : Operand<V>(x, site) - 1, site);
    }

    static V step_after(const Target<X> &a, bool up)
    {
        V before = a.get();
        a.set(stepped(before, up, a.site));
        return before;
    }

    friend Result operator++(Target<X> a) { return a.set(stepped(a.get(), true, a.site)); }
    friend Result operator--(Target<X> a) { return a.set(stepped(a.get(), false, a.site)); }
    friend V operator++(Target<X> a, int) { return step_after(a, true); }
    friend V operator--(Target<X> a, int) { return step_after(a, false); }
};

// The operators of V, for V and for its elements to inherit.
template <class V> class Operators;

} // namespace detail
} // namespace v1
} // namespace symexe

#endif
