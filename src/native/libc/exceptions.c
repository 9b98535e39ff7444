#include "native/libc/exceptions.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "native/executor/locate.h"
#include "native/executor/snapshot.h"
#include "native/image/demangle.h"
#include "native/libc/call.h"
#include "native/libc/models.h"
#include "path/check.h"
#include "support/text.h"

/* The thrown object follows its `struct _Unwind_Exception`, and the run-time library's header comes
 * before that. One that std::rethrow_exception() throws is dependent: it points to the object. */
enum { UNWIND_HEADER_BYTES = 32, TYPE_BEFORE_UNWIND_HEADER = 80 };

typedef struct {
    uint64_t exception_class; /* of a primary exception; that of a dependent one is one more */
    uint64_t header_bytes;
    uint64_t object_before_unwind_header; /* in a dependent one */
} runtime_layout;

static const runtime_layout layouts[] = {
    {0x474e5543432b2b00, 80, 80}, /* "GNUCC++", libstdc++ */
    {0x434c4e47432b2b00, 96, 88}, /* "CLNGC++", libc++abi */
};

/* std::type_info and its kinds; the table of a class's bases; and std::exception's virtual table.
 */
enum { TYPE_NAME = 8, ONLY_BASE = 16, BASE_COUNT = 20, BASES = 24, BASE_BYTES = 16 };
enum { BASE_IS_VIRTUAL = 1, BASE_OFFSET_SHIFT = 8, SLOT_OF_WHAT = 16 };
enum { MOST_BASE_LEVELS = 64 };

static value word_at(machine *m, value object, uint64_t offset)
{
    return machine_load(m, plus(m, object, offset), WORD_BYTES);
}

/* Mangled. gcc marks a type that is local to its file with a star. */
static const char *name_of_type(machine *m, value type)
{
    const char *name = pinned_text(m, word_at(m, type, TYPE_NAME), "a type's name was pinned");
    return name + (*name == '*');
}

/* Moves `object` to its base class std::exception, if it has that. */
static bool find_standard_base(machine *m, value type, value *object, unsigned level)
{
    if (strcmp(name_of_type(m, type), "St9exception") == 0)
        return true;
    if (level == MOST_BASE_LEVELS)
        return false;
    const char *kind = name_of_type(m, word_at(m, word_at(m, type, 0), -(uint64_t)WORD_BYTES));
    if (strstr(kind, "__si_class_type_info"))
        return find_standard_base(m, word_at(m, type, ONLY_BASE), object, level + 1);
    if (!strstr(kind, "__vmi_class_type_info"))
        return false;
    uint64_t count = machine_enumerate(m, machine_load(m, plus(m, type, BASE_COUNT), 4));
    for (uint64_t at = BASES; at < BASES + count * BASE_BYTES; at += BASE_BYTES) {
        uint64_t flags = machine_enumerate(m, word_at(m, type, at + WORD_BYTES));
        uint64_t offset = (uint64_t)((int64_t)flags >> BASE_OFFSET_SHIFT);
        value base = flags & BASE_IS_VIRTUAL
                         ? sum(m, *object, word_at(m, word_at(m, *object, 0), offset))
                         : plus(m, *object, offset);
        if (find_standard_base(m, word_at(m, type, at), &base, level + 1)) {
            *object = base;
            return true;
        }
    }
    return false;
}

/* Returns false for an exception of another language. */
static bool find_thrown(machine *m, value exception, value *object, value *type)
{
    uint64_t exception_class = machine_enumerate(m, word_at(m, exception, 0));
    for (const runtime_layout *l = layouts; l < layouts + COUNT_OF(layouts); l++) {
        if (exception_class == l->exception_class)
            *object = plus(m, exception, UNWIND_HEADER_BYTES);
        else if (exception_class == l->exception_class + 1)
            *object = word_at(m, exception, -l->object_before_unwind_header);
        else
            continue;
        *type = word_at(m, *object, -(uint64_t)(UNWIND_HEADER_BYTES + TYPE_BEFORE_UNWIND_HEADER));
        return true;
    }
    return false;
}

/* Whether the fault is new, so that its words are wanted. The path then keeps to one input. */
static bool needs_words(machine *m, const check *c)
{
    path *p = prepare_question(executor_of(m));
    bool needed = options_of(m)->check[c->kind] == CHECK_FAULT && path_doom(p, c);
    stop_if_dead(executor_of(m));
    return needed;
}

/* A place has one fault for each type, whatever what() says. */
static _Noreturn void fail_for(machine *m, const char *event, value exception)
{
    value object, type;
    char subject[MESSAGE_BYTES / 2], message[MESSAGE_BYTES];
    bool is_known = find_thrown(m, exception, &object, &type);
    const char *mangled = is_known ? name_of_type(m, type) : "of another language";
    char *name = is_known ? demangle(mangled) : NULL;
    snprintf(subject, sizeof subject, "%s %s", event, name ? name : mangled);
    free(name);

    check c = {.fails = TERM_TRUE, .kind = FAULT_ABORT, .message = subject, .subject = subject};
    if (is_known && find_standard_base(m, type, &object, 0) && needs_words(m, &c)) {
        value what = word_at(m, word_at(m, object, 0), SLOT_OF_WHAT);
        value text = machine_run_function(m, what, &object, 1);
        writer w = writer_to_buffer(message, sizeof message);
        write_format(&w, "%s: ", subject);
        if (!machine_branch(m, is_zero(m, text)))
            write_printable(&w, pinned_text(m, text, "the text of an exception was pinned"));
        c.message = message;
    }
    path_check(prepare_question(executor_of(m)), &c);
    stop_if_dead(executor_of(m));
    machine_fault(m, FAULT_ABORT, subject);
}

void fail_for_uncaught(machine *m, value exception)
{
    fail_for(m, "uncaught exception", exception);
}

/* Calls a function of the C++ library that the code uses. The process may hold another as well. */
static bool call_runtime(machine *m, const char *name, value *result)
{
    executor *ex = executor_of(m);
    uint64_t function = image_definition_for(ex->engine->image, user_instruction(ex), name);
    if (function)
        *result = machine_run_function(m, constant(function), NULL, 0);
    return function;
}

/* As after a throw out of a noexcept function: the exception then counts as caught. */
static void model_terminate(machine *m)
{
    value globals, header = constant(0);
    if (call_runtime(m, "__cxa_get_globals", &globals))
        header = word_at(m, globals, 0);
    bool has_exception = !machine_branch(m, is_zero(m, header));
    for (const runtime_layout *l = layouts; has_exception && l < layouts + COUNT_OF(layouts); l++) {
        value exception = plus(m, header, l->header_bytes);
        if (machine_enumerate(m, word_at(m, exception, 0)) - l->exception_class <= 1)
            fail_for(m, "std::terminate() was called, with the exception", exception);
    }
    machine_fault(m, FAULT_ABORT, "std::terminate() was called");
}

void handle_failed_new(machine *m)
{
    value handler = constant(0), unused;
    call_runtime(m, "_ZSt15get_new_handlerv", &handler);
    if (!machine_branch(m, is_zero(m, handler))) {
        machine_run_function(m, handler, NULL, 0);
        return;
    }
    call_runtime(m, "_ZSt17__throw_bad_allocv", &unused);
    machine_give_up(m, "operator new fails, and no C++ library is there to throw std::bad_alloc");
}

const model_entry exception_models[] = {
    MODEL("_ZSt9terminatev", model_terminate),
    /* libstdc++ calls its handler without that. */
    MODEL("_ZN9__gnu_cxx27__verbose_terminate_handlerEv", model_terminate),
    END_OF_MODELS,
};
