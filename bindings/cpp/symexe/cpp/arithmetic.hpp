// C's conversions and operators, on numbers whose types are data. The templates of integer.hpp only
// name the types of results, which keeps them quick to compile.
#ifndef SYMEXE_CPP_ARITHMETIC_HPP
#define SYMEXE_CPP_ARITHMETIC_HPP

#include <cstdint>
#include <type_traits>

#include <symexe/check.h>
#include <symexe/cpp/run.hpp>

namespace symexe
{
inline namespace v1
{
namespace detail
{

// What arithmetic needs to know of an integer type. A bool has one bit.
struct Kind {
    unsigned bits;
    bool is_signed;
};

template <class T>
inline constexpr Kind kind_of{std::is_same_v<T, bool> ? 1 : 8 * unsigned{sizeof(T)},
                              std::is_signed_v<T>};

// A bool is stored and passed as a byte.
constexpr Kind stored(Kind kind) { return kind.bits == 1 ? Kind{8, false} : kind; }

constexpr sx_type type_of(Kind kind)
{
    if (kind.bits <= 8)
        return kind.is_signed ? SX_I8 : SX_U8;
    if (kind.bits == 16)
        return kind.is_signed ? SX_I16 : SX_U16;
    if (kind.bits == 32)
        return kind.is_signed ? SX_I32 : SX_U32;
    return kind.is_signed ? SX_I64 : SX_U64;
}

constexpr Kind promoted(Kind kind) { return kind.bits < kind_of<int>.bits ? kind_of<int> : kind; }

// The usual arithmetic conversions.
constexpr Kind common(Kind a, Kind b)
{
    a = promoted(a);
    b = promoted(b);
    if (a.bits == b.bits)
        return {a.bits, a.is_signed && b.is_signed};
    return a.bits > b.bits ? a : b;
}

constexpr bool holds_every_value(Kind to, Kind from)
{
    if (to.is_signed == from.is_signed)
        return to.bits >= from.bits;
    return to.is_signed && to.bits > from.bits;
}

// The contents of an Int. One made from a plain integer belongs to no context, and has the mark 0.
struct Value {
    sx_expr expr;
    std::uint64_t mark;
    std::uint64_t plain; // extended by its sign
};

struct Number {
    Value value;
    Kind kind;
};

inline sx_expr constant(const Run &run, std::uint64_t bits, Kind kind = kind_of<std::uint64_t>)
{
    return sx_const(run.context(), kind.bits, bits);
}

// Ends an operation.
inline Value value_of(const Run &run, sx_expr x) { return {run.checked(x), run.serial(), 0}; }

inline sx_expr convert(const Run &run, sx_expr x, Kind from, Kind to)
{
    if (to.bits == from.bits && to.is_signed == from.is_signed)
        return x;
    if (to.bits == 1)
        return sx_ne(x, sx_lit(0));
    if (holds_every_value(to, from))
        return from.is_signed ? sx_sext(x, to.bits) : sx_zext(x, to.bits);
    if (from.bits == 1)
        return sx_zext(x, to.bits);
    return sx_cast(run.path(), x, type_of(from), type_of(to));
}

inline sx_expr expr_of(const Run &run, const Number &x)
{
    const Value &v = x.value;
    return v.mark && run.accepts(v.mark) ? v.expr : constant(run, v.plain, x.kind);
}

inline sx_expr expr_of(const Run &run, const Number &x, Kind to)
{
    return convert(run, expr_of(run, x), x.kind, to);
}

// An offset, a size or an argument. That is no conversion of the program's, so it is not checked.
inline sx_expr widened(const Run &run, const Number &x)
{
    return x.kind.is_signed ? sx_sext(expr_of(run, x), 64) : sx_zext(expr_of(run, x), 64);
}

inline Value converted(const Number &x, Kind to, Site site)
{
    if (!x.value.mark && holds_every_value(to, x.kind))
        return x.value;
    const Run &run = Run::at(site);
    return value_of(run, expr_of(run, x, to));
}

inline Value compute(const Number &a, sx_operator op, const Number &b, Site site)
{
    const Run &run = Run::at(site);
    bool shifts = op == SX_SHL || op == SX_SHR;
    Kind kind = shifts ? promoted(a.kind) : common(a.kind, b.kind);
    sx_expr left = expr_of(run, a, kind), right = expr_of(run, b, shifts ? promoted(b.kind) : kind);
    return value_of(run, sx_compute(run.path(), type_of(kind), left, op, right));
}

using Builder = sx_expr (*)(sx_expr, sx_expr);

// For the operators that have no hazard.
inline Value combine(const Number &a, Builder if_unsigned, Builder if_signed, const Number &b,
                     Site site)
{
    const Run &run = Run::at(site);
    Kind kind = common(a.kind, b.kind);
    sx_expr left = expr_of(run, a, kind), right = expr_of(run, b, kind);
    return value_of(run, (kind.is_signed ? if_signed : if_unsigned)(left, right));
}

inline Value compute(const Number &a, Builder build, const Number &b, Site site)
{
    return combine(a, build, build, b, site);
}

inline Value complement(const Number &x, Site site)
{
    const Run &run = Run::at(site);
    return value_of(run, sx_not(expr_of(run, x, promoted(x.kind))));
}

inline Value is_zero(const Number &x)
{
    const Run &run = Run::current();
    return value_of(run, sx_not(expr_of(run, x, kind_of<bool>)));
}

inline bool branch(const Number &x)
{
    Run &run = Run::current();
    return run.branch(expr_of(run, x, kind_of<bool>));
}

} // namespace detail
} // namespace v1
} // namespace symexe

#endif
