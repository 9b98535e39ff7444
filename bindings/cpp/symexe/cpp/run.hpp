// The border between the library's C frames and the host's C++ ones. No exception goes out through
// it, and a dead path comes in as PathEnded.
#ifndef SYMEXE_CPP_RUN_HPP
#define SYMEXE_CPP_RUN_HPP

#include <atomic>
#include <cstdint>
#include <exception>
#include <utility>

#include <symexe/cpp/error.hpp>
#include <symexe/explore.h>

// A body and its helpers may lie in different shared objects, built with -fvisibility=hidden.
#if defined(__GNUC__) && !defined(_WIN32)
#define SYMEXE_ONE_PER_PROCESS_ __attribute__((visibility("default")))
#else
#define SYMEXE_ONE_PER_PROCESS_
#endif

namespace symexe
{
inline namespace v1
{

// A line of the host's source. As a default argument, `Site site = Site()`, it is the caller's.
struct Site {
    constexpr explicit Site(const char *file_name = __builtin_FILE(),
                            unsigned line_number = __builtin_LINE()) noexcept
        : file(file_name), line(line_number)
    {
    }

    const char *file;
    unsigned line;
};

namespace detail
{

SYMEXE_ONE_PER_PROCESS_ inline std::atomic<std::uint64_t> sessions_made{0};
SYMEXE_ONE_PER_PROCESS_ inline thread_local void *innermost_run = nullptr;

// A C context, and the exception that waits for its run to return.
struct Session {
    sx_context *cx = nullptr;
    // Marks its values. An address would not do: the next context may be given the same one.
    std::uint64_t serial = ++sessions_made;
    std::exception_ptr pending;
    unsigned open_runs = 0;

    // Spoils the run with the exception that is being handled. The message is all that can reach
    // the caller from a worker process.
    void fail_with_current_exception(const char *message) noexcept
    {
        if (!pending)
            pending = std::current_exception();
        sx_fail(cx, message);
    }
};

// One call of a body, a model or a callback. Operators find their path through the innermost.
class Run
{
  public:
    // `path` is null where the host's code has none.
    Run(Session &session, sx_path *path) noexcept : session_(session), path_(path)
    {
        automatic_sites_ = !path || !outer_ || outer_->path_ != path || outer_->automatic_sites_;
        session_.open_runs++;
        innermost_run = this;
    }

    ~Run()
    {
        if (path_ && outer_)
            outer_->site_ = Site(nullptr, 0);
        innermost_run = outer_;
        session_.open_runs--;
    }

    Run(const Run &) = delete;
    Run &operator=(const Run &) = delete;

    static Run *find() noexcept
    {
        auto *run = static_cast<Run *>(innermost_run);
        return run && run->path_ ? run : nullptr;
    }

    static Run &current()
    {
        if (Run *run = find())
            return *run;
        throw Error(SX_ERROR_STATE, "symbolic values need a body that is running in this thread");
    }

    static Run &at(Site site)
    {
        Run &run = current();
        if (run.automatic_sites_ && (site.line != run.site_.line || site.file != run.site_.file)) {
            sx_path_set_site(run.path_, site.file, site.line, 0);
            run.site_ = site;
        }
        return run;
    }

    // Calls the host's code from a C frame.
    template <class Code> void enter(Code &&code) noexcept
    {
        try {
            code();
        } catch (const PathEnded &) {
            // If this path lives, the end is another's, and what the body left out is unexplored.
            if (!path_ || sx_path_alive(path_))
                session_.fail_with_current_exception("the end of another path was thrown");
        } catch (const std::exception &thrown) {
            session_.fail_with_current_exception(thrown.what());
        } catch (...) {
            session_.fail_with_current_exception("an exception that is no std::exception");
        }
    }

    sx_path *path() const noexcept { return path_; }
    sx_context *context() const noexcept { return session_.cx; }
    std::uint64_t serial() const noexcept { return session_.serial; }

    // Follows each call of the library. A second exception in flight would end the process.
    void leave_if_dead() const
    {
        if (!sx_path_alive(path_) && !holds_ && std::uncaught_exceptions() <= uncaught_at_entry_)
            throw PathEnded();
    }

    template <class Result> Result checked(Result result) const
    {
        leave_if_dead();
        return result;
    }

    // Recorded rather than thrown, so that the body cannot catch it and go on to a proof.
    void refuse(sx_status status, const char *message) const
    {
        try {
            throw Error(status, message);
        } catch (...) {
            session_.fail_with_current_exception(message);
        }
        leave_if_dead();
    }

    // Whether a value with this mark may be handed to the library, which checks the rest.
    bool accepts(std::uint64_t mark) const
    {
        if (mark != serial())
            refuse(SX_ERROR_ARGUMENT, "a value or a pointer was made in another context");
        return mark == serial();
    }

    // On a dead path that cannot be left, conditions are false. After very many they vary, so that
    // a loop which waits for a true one ends too.
    bool branch(sx_expr condition)
    {
        constexpr std::uint64_t patience = 10000, scramble = 0x9e3779b97f4a7c15;
        bool side = checked(sx_branch(path_, condition));
        if (sx_path_alive(path_) || ++dead_branches_ <= patience)
            return side;
        return dead_branches_ * dead_branches_ * scramble >> 63;
    }

    void hold() noexcept { holds_++; }
    void release() noexcept { holds_--; }
    void stop_automatic_sites() noexcept { automatic_sites_ = false; }

  private:
    Session &session_;
    sx_path *path_;
    Run *outer_ = static_cast<Run *>(innermost_run);
    int uncaught_at_entry_ = std::uncaught_exceptions();
    unsigned holds_ = 0;
    std::uint64_t dead_branches_ = 0;
    bool automatic_sites_;
    Site site_{nullptr, 0}; // the last one set, since setting one costs more than most operators
};

} // namespace detail

// While one exists, a dead path throws nothing, and operations on it give zero or false. A
// destructor or another noexcept function that computes with symbolic values needs one.
class NoUnwind
{
  public:
    NoUnwind() noexcept
    {
        if (run_)
            run_->hold();
    }

    ~NoUnwind()
    {
        if (run_)
            run_->release();
    }

    NoUnwind(const NoUnwind &) = delete;
    NoUnwind &operator=(const NoUnwind &) = delete;

  private:
    detail::Run *run_ = detail::Run::find();
};

} // namespace v1
} // namespace symexe

#undef SYMEXE_ONE_PER_PROCESS_

#endif
