// Context: the owner of a C context, with its options, and the runs that it can make.
#ifndef SYMEXE_CPP_CONTEXT_HPP
#define SYMEXE_CPP_CONTEXT_HPP

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <symexe/cpp/callbacks.hpp>
#include <symexe/cpp/native.hpp>
#include <symexe/equivalence.h>
#include <symexe/property.h>

namespace symexe
{
inline namespace v1
{

namespace detail
{

// What the C context points at, and so must stay in place when a Context moves.
struct ContextState : Session {
    Listener listener{*this, {}};
    std::map<std::uintptr_t, std::shared_ptr<void>> models;

    ContextState() { cx = sx_context_new(); }
    ~ContextState() { sx_context_free(cx); }
    ContextState(const ContextState &) = delete;
    ContextState &operator=(const ContextState &) = delete;

    void throw_if_rejected(sx_status status)
    {
        if (status != SX_OK && sx_error(cx) == SX_OK)
            throw Error(status, sx_error_message(cx));
        throw_if_failed();
    }

    // Leaves the context ready for a new run, unless one is under way.
    void throw_if_failed()
    {
        std::exception_ptr failure = pending;
        if (!failure && sx_error(cx) != SX_OK)
            failure = std::make_exception_ptr(Error(sx_error(cx), sx_error_message(cx)));
        if (!failure)
            return;
        if (!open_runs) {
            pending = nullptr;
            sx_clear_error(cx);
        }
        std::rethrow_exception(failure);
    }
};

// The `user` of a C body. Shards know their body by the address of enter(), hence one for each
// type.
template <class Code> struct Body {
    static_assert(std::is_invocable_v<Code &>, "a body takes no arguments");
    static_assert(std::is_void_v<std::invoke_result_t<Code &>>,
                  "a body returns nothing; to check a condition, call check()");

    Session &session;
    Code &code;

    static void enter(sx_path *path, void *user)
    {
        Body &self = *static_cast<Body *>(user);
        Run(self.session, path).enter(self.code);
    }
};

// Whether all bodies of this type run the same code.
template <class Code> inline constexpr bool names_its_code = std::is_class_v<Code>;
template <class F> inline constexpr bool names_its_code<std::function<F>> = false;
template <class F>
inline constexpr bool names_its_code<std::reference_wrapper<F>> = names_its_code<std::decay_t<F>>;

} // namespace detail

// It serves one thread at a time. What fails throws Error, or the very exception of a body, a model
// or a callback; after either, the context can run again.
class Context
{
  public:
    // `settings` are as for set_options(), and override SYMEXE_OPTIONS.
    explicit Context(detail::Text settings = "") : state_(std::make_unique<detail::ContextState>())
    {
        if (!state_->cx)
            throw Error(SX_ERROR_MEMORY, "sx_context_new: out of memory");
        set_options(settings);
    }

    // As sx_set_option(), sx_set_options(), sx_load_options() and sx_get_option().
    void set_option(detail::Text name, detail::Text value)
    {
        state().throw_if_rejected(sx_set_option(handle(), name, value));
    }

    void set_options(detail::Text settings)
    {
        state().throw_if_rejected(sx_set_options(handle(), settings));
    }

    void load_options(detail::Text file)
    {
        state().throw_if_rejected(sx_load_options(handle(), file));
    }

    std::string option(detail::Text name) const
    {
        const char *value = sx_get_option(handle(), name);
        state().throw_if_rejected(value ? SX_OK : SX_ERROR_OPTION);
        return detail::string_of(value);
    }

    void set_callbacks(Callbacks callbacks)
    {
        sx_callbacks table = state().listener.table_for(callbacks);
        sx_status status = sx_set_callbacks(handle(), &table);
        if (status == SX_OK)
            state().listener.host = std::move(callbacks);
        state().throw_if_rejected(status);
    }

    // Runs `body()` from the top for each path, and again to confirm a fault. It must be
    // deterministic.
    template <class Code> Report explore(Code &&body)
    {
        if constexpr (!detail::names_its_code<std::decay_t<Code>>)
            require_label_for_shards();
        return run_body(body, sx_explore);
    }

    // Runs the one path of `input`, as sx_replay() does.
    template <class Code> Report replay(Code &&body, const Input &input)
    {
        return run_body(body, sx_replay, input.handle());
    }

    // Follows `seed`, and hands on_input an input for each branch not taken, as sx_flip() does.
    template <class Code> Report flip(Code &&body, const Input &seed)
    {
        return run_body(body, sx_flip, seed.handle());
    }

    // Runs compiled code that calls sx_any_*(), as sx_prove() does.
    Report prove(sx_property *property, void *user = nullptr)
    {
        return run([&] { return sx_prove(handle(), property, user); });
    }

    // Whether two compiled functions agree on all inputs that the precondition lets through. The
    // signature is as for sx_equivalent().
    template <class A, class B, class P = bool()>
    Report equivalent(detail::Text signature, A *a, B *b, P *precondition = nullptr)
    {
        return compare({sizeof(sx_comparison), SX_EQUIVALENT, signature, detail::erased(a),
                        detail::erased(b), detail::erased(precondition)});
    }

    // Functions of integers alone need no signature.
    template <class R, class... Parameters>
    Report equivalent(R (*a)(Parameters...), R (*b)(Parameters...))
    {
        return equivalent(detail::signature_of(a), a, b);
    }

    // Whether undo(f(x)) is x, as for sx_inverse().
    template <class F, class U, class P = bool()>
    Report inverse(detail::Text signature, F *f, U *undo, P *precondition = nullptr)
    {
        return compare({sizeof(sx_comparison), SX_INVERSE, signature, detail::erased(f),
                        detail::erased(undo), detail::erased(precondition)});
    }

    template <class R, class T, class... Others>
    Report inverse(R (*f)(T, Others...), T (*undo)(R, Others...))
    {
        return inverse(detail::signature_of(f), f, undo);
    }

    // From now on, compiled code that calls `function` runs a copy of `model`, which takes and
    // returns an Int or a Ptr in place of each plain type, and works as a body does.
    template <class R, class... Parameters, class Code>
    void set_model(R (*function)(Parameters...), Code model)
    {
        using Model = detail::Model<Code, R, Parameters...>;
        const sx_type types[] = {detail::Passed<Parameters>::c_type..., SX_VOID};
        auto made = std::make_shared<Model>(Model{state(), std::move(model)});
        std::shared_ptr<void> &slot = state().models[reinterpret_cast<std::uintptr_t>(function)];
        sx_status status = sx_set_model(handle(), detail::erased(function), types,
                                        sizeof...(Parameters), Model::enter, made.get());
        if (status == SX_OK)
            slot = std::move(made);
        state().throw_if_rejected(status);
    }

    // The same with a compiled function. Replacing a function with itself undoes either.
    template <class R, class... Parameters>
    void replace(R (*function)(Parameters...), R (*replacement)(Parameters...))
    {
        state().throw_if_rejected(
            sx_replace(handle(), detail::erased(function), detail::erased(replacement)));
        state().models.erase(reinterpret_cast<std::uintptr_t>(function));
    }

    // An input of raw bytes.
    Input make_input(const std::vector<std::uint8_t> &bytes)
    {
        return taken(sx_input_from_bytes(handle(), bytes.data(), bytes.size()));
    }

    // Reads KLEE's format if the name ends in ".ktest", and else raw bytes.
    Input load_input(detail::Text file) { return taken(sx_input_load(handle(), file)); }

    // The last run's report, also after it threw, or after a run through handle().
    Report report() const { return detail::copy_of(*sx_get_report(handle())); }

    // As sx_interrupt() and sx_clear_interrupt(): for any thread or signal handler.
    void interrupt() const noexcept { sx_interrupt(state_ ? state_->cx : nullptr); }
    bool clear_interrupt() const noexcept
    {
        return sx_clear_interrupt(state_ ? state_->cx : nullptr);
    }

    // For the C API. The Context still owns it, and turns sx_set_unwind() off for each of its runs.
    sx_context *handle() const { return state().cx; }

  private:
    detail::ContextState &state() const
    {
        if (!state_)
            throw Error(SX_ERROR_STATE, "the Context was moved from");
        return *state_;
    }

    template <class Start> Report run(Start start)
    {
        detail::ContextState &s = state(); // the body may move this Context
        sx_set_unwind(s.cx, false);
        {
            const detail::Run hides_outer_body(s, nullptr);
            start();
        }
        s.throw_if_failed();
        return detail::copy_of(*sx_get_report(s.cx));
    }

    template <class Code, class Drive, class... Inputs>
    Report run_body(Code &code, Drive drive, Inputs... inputs)
    {
        detail::Body<Code> body{state(), code};
        return run([&] { return drive(handle(), body.enter, &body, inputs...); });
    }

    Report compare(const sx_comparison &comparison)
    {
        return run([&] { return sx_compare(handle(), &comparison); });
    }

    Input taken(sx_input *input)
    {
        Input copy = detail::adopt(input);
        state().throw_if_failed();
        return copy;
    }

    // Or the shards of two bodies could be merged into a proof of one.
    void require_label_for_shards() const
    {
        bool shards =
            option("split") != "0" || !option("shard").empty() || !option("resume").empty();
        if (shards && option("label").empty())
            throw Error(SX_ERROR_OPTION,
                        "shards cannot tell one plain function or std::function from another; "
                        "call it from a lambda, or set the option \"label\"");
    }

    std::unique_ptr<detail::ContextState> state_;
};

} // namespace v1
} // namespace symexe

#endif
