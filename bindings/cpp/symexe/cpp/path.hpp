// What a body asks of its path, as in path.h: inputs, constraints, and plain numbers out of
// symbolic ones. Outside a body each function throws Error.
#ifndef SYMEXE_CPP_PATH_HPP
#define SYMEXE_CPP_PATH_HPP

#include <cstdint>

#include <symexe/cpp/input.hpp>
#include <symexe/cpp/integer.hpp>

namespace symexe
{
inline namespace v1
{

// Names a path, until it is released. The context owns the path.
class Path
{
  public:
    explicit Path(sx_path *path) noexcept : path_(path) {}

    // False once it has died, as a destructor may want to know.
    bool alive() const noexcept { return sx_path_alive(path_); }

    // An input that takes this path; an empty one if it is dead. A body must not steer by it.
    Input input() const { return detail::adopt(sx_path_input(path_)); }

    // The host's own pointer, as for sx_path_set_data().
    void *data() const noexcept { return sx_path_data(path_); }
    void set_data(void *data) const noexcept { sx_path_set_data(path_, data); }

    // For the C API.
    sx_path *handle() const noexcept { return path_; }

  private:
    sx_path *path_;
};

// The path of the body, the model or the callback that is running in this thread.
inline Path this_path() { return Path(detail::Run::current().path()); }

// A new input that may hold any value of the plain integer type T.
template <class T, detail::If<!std::is_floating_point_v<T>> = 0> Int<T> symbol(detail::Text name)
{
    using namespace detail;
    const Run &run = Run::current();
    sx_expr bytes = sx_symbol(run.path(), name, type_of(kind_of<T>));
    return Access::make<Int<T>>(value_of(run, convert(run, bytes, stored(kind_of<T>), kind_of<T>)));
}

// Returns each of 0 to count - 1.
inline unsigned choose(detail::Text name, unsigned count, Site site = Site())
{
    const detail::Run &run = detail::Run::at(site);
    return run.checked(sx_choose(run.path(), name, count));
}

// Leaves out the inputs that make the condition false.
inline void assume(const Bool &condition, Site site = Site())
{
    const detail::Run &run = detail::Run::at(site);
    run.checked(sx_assume(run.path(), condition.handle()));
}

// Records a fault if any input can make the condition false, then assumes it.
// `kind` may be the host's own, such as "lock-held".
inline void check(const Bool &condition, detail::Text message = "", detail::Text kind = "assertion",
                  Site site = Site())
{
    const detail::Run &run = detail::Run::at(site);
    run.checked(sx_check(run.path(), condition.handle(), kind, message));
}

// Ends the path short of its end, which rules out a proof. Merely returning would not.
inline void give_up(detail::Text reason, Site site = Site())
{
    const detail::Run &run = detail::Run::at(site);
    sx_give_up(run.path(), reason);
    run.leave_if_dead();
}

enum class Answer { undecided = SX_UNDECIDED, possible = SX_POSSIBLE, impossible = SX_IMPOSSIBLE };

// Whether some input on this path makes the condition true. It neither forks nor constrains.
inline Answer query(const Bool &condition)
{
    const detail::Run &run = detail::Run::current();
    return static_cast<Answer>(run.checked(sx_query(run.path(), condition.handle())));
}

namespace detail
{

inline std::uint64_t plain_by(std::uint64_t (*how)(sx_path *, sx_expr), const Number &x, Site site)
{
    const Run &run = Run::at(site);
    return run.checked(how(run.path(), expr_of(run, x)));
}

} // namespace detail

// Returns once for every feasible value of `x`, as a `switch` or a plain array's index needs.
template <class X> detail::Plain<X> enumerate(X x, Site site = Site())
{
    return static_cast<detail::Plain<X>>(plain_by(sx_enumerate, detail::number_of(x), site));
}

// One feasible value, to which `x` is then pinned. That rules out a proof if there were others.
template <class X> detail::Plain<X> concretize(X x, Site site = Site())
{
    return static_cast<detail::Plain<X>>(plain_by(sx_concretize, detail::number_of(x), site));
}

// One feasible value, to show. It constrains nothing, so a body must not steer by it.
template <class X> detail::Plain<X> example(X x, Site site = Site())
{
    return static_cast<detail::Plain<X>>(plain_by(sx_example, detail::number_of(x), site));
}

// For an interpreter, whose sites are those of the program that it runs. For the rest of this run
// of the body, operations no longer set the site to their own line.
inline void set_site(Site site, std::uint64_t address = 0)
{
    detail::Run &run = detail::Run::current();
    run.stop_automatic_sites();
    sx_path_set_site(run.path(), site.file, site.line, address);
}

} // namespace v1
} // namespace symexe

#endif
