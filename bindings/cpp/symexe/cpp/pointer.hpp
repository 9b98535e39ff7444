// Ptr<T>: a pointer into symbolic memory that knows its bounds, with the operators of a T *.
#ifndef SYMEXE_CPP_POINTER_HPP
#define SYMEXE_CPP_POINTER_HPP

#include <cstddef>
#include <cstdint>

#include <symexe/cpp/integer.hpp>
#include <symexe/memory.h>

namespace symexe
{
inline namespace v1
{

namespace detail
{

// The contents of a Ptr. The null pointer is all zeros.
struct Place {
    sx_ptr pointer;
    std::uint64_t mark;
};

// What a Ptr<T> points at: a V of so many bytes.
template <class T> struct Pointee {
    using V = Int<T>;
    static constexpr std::uint64_t bytes = sizeof(T);
};
template <class T> struct Pointee<Ptr<T>> {
    using V = Ptr<T>;
    static constexpr std::uint64_t bytes = 8;
};
template <> struct Pointee<void> {
    static constexpr std::uint64_t bytes = 1;
};
template <class T> struct Pointee<const T> : Pointee<T> {
};

inline sx_ptr pointer_of(const Run &run, const Place &place)
{
    return place.mark && run.accepts(place.mark) ? place.pointer : sx_ptr{};
}

inline Place place_of(const Run &run, sx_ptr p) { return {run.checked(p), run.serial()}; }

// The size of `count` elements. One that does not fit is the greatest, rather than a small one.
inline sx_expr size_of(const Run &run, const Number &count, std::uint64_t each)
{
    sx_expr n = widened(run, count), too_many = sx_ugt(n, constant(run, UINT64_MAX / each));
    return sx_ite(too_many, constant(run, UINT64_MAX), sx_mul(n, constant(run, each)));
}

inline Place moved(const Place &place, const Number &count, std::int64_t each, Site site)
{
    const Run &run = Run::at(site);
    sx_expr n = widened(run, count);
    // Such an index could wrap around to a place within the bounds.
    if (count.kind.bits == 64 && each != 1 && each != -1) {
        std::int64_t most = INT64_MAX / (each < 0 ? -each : each);
        sx_check(run.path(), sx_and(sx_sle(n, sx_lit(most)), sx_sge(n, sx_lit(-most))),
                 "invalid-pointer", "an index times the size of its element overflows");
    }
    return place_of(run, sx_ptr_add(pointer_of(run, place), sx_mul(n, sx_lit(each))));
}

// Any pointer, or nullptr.
struct AnyPtr : Place {
    AnyPtr(std::nullptr_t, Site where = Site()) : Place{}, site(where) {}

    template <class T>
    AnyPtr(const Ptr<T> &p, Site where = Site()) : Place(Access::contents(p)), site(where)
    {
    }

    template <class T>
    AnyPtr(Element<Ptr<T>> p, Site where = Site()) : AnyPtr(Access::loaded(p), where)
    {
    }

    Site site;
};

inline Value relate(const AnyPtr &a, sx_expr (*relation)(sx_path *, sx_ptr, sx_ptr),
                    const AnyPtr &b)
{
    const Run &run = Run::at(a.site);
    sx_ptr first = pointer_of(run, a), second = pointer_of(run, b);
    return value_of(run, relation(run.path(), first, second));
}

inline Bool operator==(AnyPtr a, AnyPtr b) { return Access::make<Bool>(relate(a, sx_ptr_eq, b)); }
inline Bool operator<(AnyPtr a, AnyPtr b) { return Access::make<Bool>(relate(a, sx_ptr_lt, b)); }
inline Bool operator<=(AnyPtr a, AnyPtr b) { return Access::make<Bool>(relate(a, sx_ptr_le, b)); }
inline Bool operator!=(AnyPtr a, AnyPtr b) { return !(a == b); }
inline Bool operator>(AnyPtr a, AnyPtr b) { return b < a; }
inline Bool operator>=(AnyPtr a, AnyPtr b) { return b <= a; }

inline Value is_null(const Place &place)
{
    const Run &run = Run::current();
    return value_of(run, sx_ptr_eq(run.path(), pointer_of(run, place), sx_ptr{}));
}

template <class T> auto dereference(const Place &place, Site site)
{
    static_assert(!std::is_void_v<T>, "cast a Ptr<void> before reading or writing through it");
    using V = typename Pointee<T>::V;
    if constexpr (std::is_const_v<T>)
        return Access::loaded(Access::element<V>(place, site));
    else
        return Access::element<V>(place, site);
}

template <class T> class Operators<Ptr<T>>
{
    using Self = Operand<Ptr<T>>;
    static constexpr auto each = static_cast<std::int64_t>(Pointee<T>::bytes);

    static Ptr<T> plus(const Self &p, const Number &count, std::int64_t step)
    {
        return Access::make<Ptr<T>>(moved(Access::contents(p.value), count, step, p.site));
    }

    friend Ptr<T> operator+(Self p, AnyInt count) { return plus(p, count, each); }
    friend Ptr<T> operator+(AnyInt count, Self p) { return plus(p, count, each); }
    friend Ptr<T> operator-(Self p, AnyInt count) { return plus(p, count, -each); }

    friend I64 operator-(Self p, Ptr<const T> q)
    {
        Value bytes = relate(AnyPtr(p.value, p.site), sx_ptr_diff, q);
        return I64::from_handle(sx_sdiv(bytes.expr, sx_lit(each)));
    }

    friend auto operator*(Self p) { return dereference<T>(Access::contents(p.value), p.site); }
};

template <class V> class [[nodiscard]] Element final : Operators<V>, Assignments<Element<V>, V, V>
{
  public:
    Element(const Element &) = delete;

    // As in C, the result is the value that was stored.
    // NOLINTNEXTLINE(misc-unconventional-assign-operator)
    V operator=(const V &value) && { return Access::store(*this, value); }
    // NOLINTNEXTLINE(misc-unconventional-assign-operator)
    V operator=(Element other) && { return Access::store(*this, other.load()); }

    explicit operator bool() && { return static_cast<bool>(load()); }
    Bool operator!() && { return !load(); }
    auto operator[](AnyInt index) && { return load()[index]; }

    // NOLINTNEXTLINE(bugprone-exception-escape): like any access, it may end the path
    friend void swap(Element a, Element b)
    {
        V first = a.load();
        a.store(b.load());
        b.store(first);
    }

  private:
    friend struct Access;

    Element(const Place &place, Site site) : place_(place), site_(site) {}

    V load() const
    {
        const Run &run = Run::at(site_);
        sx_ptr from = pointer_of(run, place_);
        if constexpr (std::is_convertible_v<std::nullptr_t, V>) {
            return Access::make<V>(place_of(run, sx_load_ptr(run.path(), from)));
        } else {
            constexpr Kind kind = kind_of<Plain<V>>;
            sx_expr bytes = sx_load(run.path(), from, type_of(kind));
            return Access::make<V>(value_of(run, convert(run, bytes, stored(kind), kind)));
        }
    }

    void store(const V &value) const
    {
        const Run &run = Run::at(site_);
        sx_ptr to = pointer_of(run, place_);
        if constexpr (std::is_convertible_v<std::nullptr_t, V>) {
            sx_store_ptr(run.path(), to, value.handle());
        } else {
            Number x = number_of(value);
            sx_store(run.path(), to, type_of(x.kind), expr_of(run, x, stored(x.kind)));
        }
        run.leave_if_dead();
    }

    Place place_;
    Site site_;
};

} // namespace detail

// T is an integer type, a Ptr or void, and may be const. `*p` and `p[i]` read and write as in C;
// keep what they read in an Int or a Ptr, since `auto` would not read it yet.
template <class T>
class Ptr final : detail::Operators<Ptr<T>>, detail::Assignments<Ptr<T>, Ptr<T>, Ptr<T> &>
{
    template <class U> using IfConverts = detail::If<std::is_convertible_v<U *, T *>>;

  public:
    using element_type = T;

    constexpr Ptr() noexcept = default;
    constexpr Ptr(std::nullptr_t) noexcept {}

    template <class U, IfConverts<U> = 0>
    Ptr(const Ptr<U> &other, Site = Site()) noexcept : contents_(detail::Access::contents(other))
    {
    }

    template <class U, IfConverts<U> = 0>
    Ptr(detail::Element<Ptr<U>> element) : Ptr(detail::Access::loaded(element))
    {
    }

    Ptr &operator=(const Ptr &) & = default;
    Ptr(const Ptr &) = default;

    auto operator[](detail::AnyInt index) const
    {
        return *detail::Operand<Ptr>(detail::Operand<Ptr>(*this, index.site) + index, index.site);
    }

    // Forks if the pointer may or may not be null.
    explicit operator bool() const { return static_cast<bool>(!!*this); }
    Bool operator!() const { return detail::Access::make<Bool>(detail::is_null(contents_)); }

    // The same place and bounds, read as another type. Integers are little-endian.
    template <class U> Ptr<U> cast() const { return detail::Access::make<Ptr<U>>(contents_); }

    // The same place, confined to the next `count` elements.
    Ptr narrow(detail::AnyInt count) const
    {
        const detail::Run &run = detail::Run::at(count.site);
        sx_expr size = detail::size_of(run, count, detail::Pointee<T>::bytes);
        return from_handle(sx_ptr_narrow(run.path(), handle(), size));
    }

    // Whether the next `count` elements can be read. It records no fault.
    Bool in_bounds(detail::AnyInt count = 1) const
    {
        const detail::Run &run = detail::Run::current();
        sx_expr size = detail::size_of(run, count, detail::Pointee<T>::bytes);
        return Bool::from_handle(sx_in_bounds(run.path(), handle(), size));
    }

    // The size of the bounds, and the distance from their start, in bytes.
    U64 size_bytes() const { return U64::from_handle(sx_bounds_size(handle().bounds)); }
    I64 offset_bytes() const { return I64::from_handle(sx_ptr_add(handle(), sx_lit(0)).offset); }

    U64 address() const
    {
        return U64::from_handle(sx_ptr_to_int(detail::Run::current().path(), handle()));
    }

    // The pointer gets the bounds of the whole object at or near that address.
    static Ptr from_address(const U64 &address)
    {
        return from_handle(sx_ptr_from_int(detail::Run::current().path(), address.handle()));
    }

    // For the C API.
    sx_ptr handle() const { return detail::pointer_of(detail::Run::current(), contents_); }

    static Ptr from_handle(sx_ptr p)
    {
        return detail::Access::make<Ptr>(detail::place_of(detail::Run::current(), p));
    }

  private:
    friend struct detail::Access;
    detail::Place contents_{};
};

// `condition ? then : otherwise`, with no fork.
template <class T>
Ptr<T> select(detail::AnyInt condition, const Ptr<T> &then,
              const std::common_type_t<Ptr<T>> &otherwise)
{
    sx_expr test = detail::expr_of(detail::Run::current(), condition, detail::kind_of<bool>);
    return Ptr<T>::from_handle(sx_ptr_ite(test, then.handle(), otherwise.handle()));
}

} // namespace v1
} // namespace symexe

#endif
