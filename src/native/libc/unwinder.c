/* The unwinder of the Itanium C++ ABI, in place of libgcc's and LLVM's.
 *
 * Only this lowest level is modelled. A language's own run-time library is executed: it makes the
 * exception, and its personality routine says of each frame whether it catches that or has cleanups
 * to run. So libstdc++, libc++ and C's attribute `cleanup` need nothing each of their own.
 *
 * The frames are those of the engine's call stack. Saved registers are loaded from the path's
 * memory, so they come back with their terms and tags. */
#include <string.h>
#include <unwind.h>

#include "native/executor/executor.h"
#include "native/image/unwind_table.h"
#include "native/libc/call.h"
#include "native/libc/exceptions.h"
#include "native/libc/models.h"

/* A `struct _Unwind_Context`, of which a personality routine sees only the address. The last two
 * words are the registers that it sets for a landing pad. */
typedef enum { CONTEXT_IP, CONTEXT_START, CONTEXT_HANDLERS, CONTEXT_REGISTERS } context_word;
enum { LANDING_REGISTERS = 2, CONTEXT_WORDS = CONTEXT_REGISTERS + LANDING_REGISTERS };

/* In a `struct _Unwind_Exception`, the unwinder's own word for the frame that will catch it. */
enum { EXCEPTION_CATCHER = 24 };

static value context_field(machine *m, size_t word)
{
    value context = machine_static(m, "the unwinder's context", (size_t)CONTEXT_WORDS * WORD_BYTES);
    return plus(m, context, word * WORD_BYTES);
}

static value context_get(machine *m, size_t word)
{
    return machine_load(m, context_field(m, word), WORD_BYTES);
}

static void context_set(machine *m, size_t word, value x)
{
    machine_store(m, context_field(m, word), WORD_BYTES, x);
}

/* A frame that is waiting for a call. One that belongs to a model has an empty entry. */
typedef struct {
    size_t depth;
    uint64_t cfa, resumes_at, call_cfa;
    unwind_entry entry;
} waiting_frame;

static waiting_frame own_frame(machine *m)
{
    return (waiting_frame){.depth = executor_of(m)->state.calls.frames.count - 1};
}

/* The library's `new (std::nothrow)` catches what the program's own operator throws. */
static void refuse_catching_model(executor *ex, size_t called_depth)
{
    for (const activation *a = ex->activation; a; a = a->outer)
        if (a->depth == called_depth && a->caller &&
            strstr(a->caller->model.entry.name, "nothrow_t"))
            machine_give_up(&ex->machine, "the program's own operator new throws, under the "
                                          "library's operator new (std::nothrow)");
}

/* Steps to the caller. Returns false where the stack ends, or has a function with no tables. */
static bool step_outwards(machine *m, waiting_frame *f)
{
    executor *ex = executor_of(m);
    if (f->depth <= 1)
        return false;
    take_step(m);
    const frame *callee = &ex->state.calls.frames.items[f->depth];
    *f = (waiting_frame){.depth = f->depth - 1,
                         .cfa = callee[-1].cfa,
                         .resumes_at = callee->return_address,
                         .call_cfa = callee->cfa};
    if (f->resumes_at - RETURN_TO_ENGINE < MEGABYTE) { /* one of the engine's own addresses */
        refuse_catching_model(ex, f->depth + 1);
        return true;
    }
    unwind_lookup found = image_unwind_entry(ex->engine->image, f->resumes_at - 1, &f->entry);
    if (found == UNWIND_NOT_UNDERSTOOD)
        machine_give_up(m, "an exception passes through code whose unwind tables cannot be read");
    return found == UNWIND_FOUND;
}

static uint64_t ask_personality(machine *m, const waiting_frame *f, value exception, int actions)
{
    enum { VERSION = 1 };
    if (!f->entry.personality)
        return _URC_CONTINUE_UNWIND;
    context_set(m, CONTEXT_IP, constant(f->resumes_at));
    context_set(m, CONTEXT_START, constant(f->entry.addresses.least));
    context_set(m, CONTEXT_HANDLERS, constant(f->entry.handlers));
    const value arguments[] = {constant(VERSION), constant((uint64_t)actions),
                               machine_load(m, exception, WORD_BYTES), exception,
                               context_field(m, 0)};
    value reason =
        machine_run_function(m, constant(f->entry.personality), arguments, COUNT_OF(arguments));
    return machine_enumerate(m, low_bits(m, reason, 32));
}

static _Noreturn void refuse_personality(machine *m)
{
    machine_give_up(m, "a personality routine fails to unwind its frame");
}

/* Turns a frame's registers, by DWARF's numbers, into those of its caller. */
static void restore_saved(machine *m, const waiting_frame *f, value registers[DWARF_REGISTER_COUNT])
{
    static const unsigned preserved[] = {DWARF_CALLEE_SAVED};
    value own[DWARF_REGISTER_COUNT];
    memcpy(own, registers, sizeof own);
    own[DWARF_STACK_POINTER] = constant(f->call_cfa);
    for (size_t i = 0; i < COUNT_OF(preserved); i++) {
        saved_register rule = f->entry.saved[preserved[i]];
        if (rule.how == SAVED_OTHERWISE)
            machine_give_up(m, "an exception passes through a function that saves a register in "
                               "a way that is not understood");
        if (rule.how == NOT_SAVED)
            continue;
        value base = rule.how == SAVED_IN_FRAME ? constant(f->cfa) : untagged(own[rule.base]);
        registers[preserved[i]] = machine_load(m, plus(m, base, (uint64_t)rule.offset), WORD_BYTES);
    }
}

static _Noreturn void land(machine *m, const waiting_frame *f,
                           value registers[DWARF_REGISTER_COUNT])
{
    for (size_t i = 0; i < LANDING_REGISTERS; i++) {
        registers[i] = context_get(m, CONTEXT_REGISTERS + i);
        context_set(m, CONTEXT_REGISTERS + i, constant(0)); /* or it would hide a leak */
    }
    registers[DWARF_STACK_POINTER] = constant(f->call_cfa + f->entry.argument_bytes);
    value landing_pad = context_get(m, CONTEXT_IP);
    for (unsigned i = 0; i < DWARF_REGISTER_COUNT; i++)
        cpu_of(m)->registers[abi_register_of_dwarf(i)] = registers[i];
    machine_unwind_to(m, landing_pad);
}

/* The second phase: goes to the innermost cleanup, or to the handler that the first found. */
static _Noreturn void unwind(machine *m, value exception)
{
    uint64_t catcher =
        machine_enumerate(m, machine_load(m, plus(m, exception, EXCEPTION_CATCHER), WORD_BYTES));
    value registers[DWARF_REGISTER_COUNT];
    for (unsigned i = 0; i < DWARF_REGISTER_COUNT; i++)
        registers[i] = cpu_of(m)->registers[abi_register_of_dwarf(i)];
    for (waiting_frame f = own_frame(m); step_outwards(m, &f) && f.cfa <= catcher;) {
        int actions = _UA_CLEANUP_PHASE | (f.cfa == catcher ? _UA_HANDLER_FRAME : 0);
        uint64_t reason = ask_personality(m, &f, exception, actions);
        if (reason == _URC_INSTALL_CONTEXT)
            land(m, &f, registers);
        if (reason != _URC_CONTINUE_UNWIND)
            break;
        restore_saved(m, &f, registers);
    }
    refuse_personality(m);
}

/* The first phase changes nothing, so an exception that nothing catches is reported at its throw.
 */
static void model_raise(machine *m)
{
    value exception = abi_argument(m, 0);
    for (waiting_frame f = own_frame(m); step_outwards(m, &f);) {
        uint64_t reason = ask_personality(m, &f, exception, _UA_SEARCH_PHASE);
        if (reason == _URC_HANDLER_FOUND) {
            machine_store(m, plus(m, exception, EXCEPTION_CATCHER), WORD_BYTES, constant(f.cfa));
            unwind(m, exception);
        }
        if (reason != _URC_CONTINUE_UNWIND)
            refuse_personality(m);
    }
    fail_for_uncaught(m, exception);
}

static void model_resume(machine *m) { unwind(m, abi_argument(m, 0)); }

static void model_get_ip(machine *m) { machine_set_result(m, context_get(m, CONTEXT_IP)); }
static void model_set_ip(machine *m) { context_set(m, CONTEXT_IP, abi_argument(m, 1)); }
static void model_get_start(machine *m) { machine_set_result(m, context_get(m, CONTEXT_START)); }

static void model_get_handlers(machine *m)
{
    machine_set_result(m, context_get(m, CONTEXT_HANDLERS));
}

/* No frame is a signal's, whose address would be that of the instruction itself. */
static void model_get_ip_info(machine *m)
{
    machine_store(m, machine_argument(m, 1), sizeof(int), constant(0));
    model_get_ip(m);
}

static void model_set_register(machine *m)
{
    uint64_t number = machine_enumerate(m, int_argument(m, 1));
    if (number >= LANDING_REGISTERS)
        refuse_personality(m);
    context_set(m, CONTEXT_REGISTERS + number, abi_argument(m, 2));
}

static void refuse_walk(machine *m)
{
    machine_give_up(m, "%s is not supported: the stack is unwound only for exceptions",
                    machine_model_name(m));
}

/* An unwinder that is executed asks this first. It would leave the engine's call stack behind. */
static void refuse_nameless_unwinder(machine *m)
{
    machine_give_up(m, "_dl_find_object is not supported; if it was called for an exception, keep "
                       "the symbols of the unwinder that is linked in");
}

const model_entry unwinder_models[] = {
    MODEL("_Unwind_RaiseException", model_raise),
    MODEL("_Unwind_Resume_or_Rethrow", model_raise),
    MODEL("_Unwind_Resume", model_resume),
    MODEL("_Unwind_GetIP", model_get_ip),
    MODEL("_Unwind_GetIPInfo", model_get_ip_info),
    MODEL("_Unwind_SetIP", model_set_ip),
    MODEL("_Unwind_SetGR", model_set_register),
    MODEL("_Unwind_GetRegionStart", model_get_start),
    MODEL("_Unwind_GetLanguageSpecificData", model_get_handlers),
    MODEL("_Unwind_GetDataRelBase", return_zero),
    MODEL("_Unwind_GetTextRelBase", return_zero),
    MODEL("_Unwind_GetGR", refuse_walk),
    MODEL("_Unwind_GetCFA", refuse_walk),
    MODEL("_Unwind_Backtrace", refuse_walk),
    MODEL("_Unwind_ForcedUnwind", refuse_walk),
    MODEL("_dl_find_object", refuse_nameless_unwinder),
    END_OF_MODELS,
};
