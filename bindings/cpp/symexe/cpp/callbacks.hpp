// The callbacks of explore.h as function objects.
#ifndef SYMEXE_CPP_CALLBACKS_HPP
#define SYMEXE_CPP_CALLBACKS_HPP

#include <cstdint>
#include <functional>

#include <symexe/cpp/path.hpp>
#include <symexe/cpp/report.hpp>

namespace symexe
{
inline namespace v1
{

// Any may be empty. One that has a path may compare values and call query() and example() on the
// first. An exception ends the run, and comes out of it. Later versions may append fields.
struct Callbacks {
    std::function<bool(Path parent, Path child, Bool condition)> on_fork;
    std::function<void(Path path)> on_release;
    std::function<void(const Input &input)> on_input;
    std::function<void(const Fault &fault)> on_fault;
    std::function<bool(Path path, std::uint64_t address, bool side)> want_flip;
    std::function<double(Path path)> priority;
    std::function<void(const Report &report)> on_progress;
};

namespace detail
{

// The `user` of the C callbacks.
struct Listener {
    Session &session;
    Callbacks host;

    template <class Code> static void call(void *user, const sx_path *path, Code code) noexcept
    {
        Listener &self = *static_cast<Listener *>(user);
        Run run(self.session, const_cast<sx_path *>(path));
        run.hold(); // a callback is no part of its path, which may well be dead
        run.enter([&] { code(self.host, Path(run.path())); });
    }

    static bool on_fork(sx_path *parent, sx_path *child, sx_expr condition, void *user)
    {
        bool kept = false;
        call(user, parent, [&](Callbacks &to, Path path) {
            kept = to.on_fork(path, Path(child), Bool::from_handle(condition));
        });
        return kept;
    }

    static void on_release(sx_path *released, void *user)
    {
        call(user, released, [](Callbacks &to, Path path) { to.on_release(path); });
    }

    static void on_input(const sx_input *input, void *user)
    {
        call(user, nullptr, [&](Callbacks &to, Path) { to.on_input(Input(input)); });
    }

    static void on_fault(const sx_fault *fault, void *user)
    {
        call(user, nullptr, [&](Callbacks &to, Path) { to.on_fault(copy_of(*fault)); });
    }

    static bool want_flip(const sx_path *at, std::uint64_t address, bool side, void *user)
    {
        bool wanted = false;
        call(user, at,
             [&](Callbacks &to, Path path) { wanted = to.want_flip(path, address, side); });
        return wanted;
    }

    static double priority(const sx_path *waiting, void *user)
    {
        double rank = 0;
        call(user, waiting, [&](Callbacks &to, Path path) { rank = to.priority(path); });
        return rank;
    }

    static void on_progress(const sx_report *report, void *user)
    {
        call(user, nullptr, [&](Callbacks &to, Path) { to.on_progress(copy_of(*report)); });
    }

    // Only those that are set: some cost time, and some rule out the option "jobs".
    sx_callbacks table_for(const Callbacks &wanted)
    {
        sx_callbacks table{};
        table.size = sizeof table;
        table.user = this;
        table.on_fork = wanted.on_fork ? on_fork : nullptr;
        table.on_release = wanted.on_release ? on_release : nullptr;
        table.on_input = wanted.on_input ? on_input : nullptr;
        table.on_fault = wanted.on_fault ? on_fault : nullptr;
        table.want_flip = wanted.want_flip ? want_flip : nullptr;
        table.priority = wanted.priority ? priority : nullptr;
        table.on_progress = wanted.on_progress ? on_progress : nullptr;
        return table;
    }
};

} // namespace detail
} // namespace v1
} // namespace symexe

#endif
