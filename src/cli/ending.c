#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include "cli/ending.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/arguments.h"
#include "cli/entry.h"
#include "support/vector.h"

/* NOLINTBEGIN(bugprone-reserved-identifier) */
int __cxa_atexit(void (*function)(void *), void *argument, void *object);
int __cxa_thread_atexit_impl(void (*function)(void *), void *argument, void *object);
/* NOLINTEND(bugprone-reserved-identifier) */

typedef struct handler {
    void (*plain)(void *argument);
    void (*with_status)(int status, void *argument);
    void *argument;
    struct handler *earlier;
} handler;

/* The loader's view of one object. The array runs backwards, and then `last`. */
typedef struct destructors {
    const loaded_object *object;
    const sx_function *array;
    size_t count;
    sx_function last;
    struct destructors *next;
} destructors;

static bool takes_over, is_open, is_forked;
static handler *handlers;
static destructors *objects;

static void note_fork(void) { is_forked = true; }

void ending_take_over(void)
{
    takes_over = is_open = true;
    pthread_atfork(NULL, NULL, note_fork);
}

/* Objects with nothing to run were needed only to put the others in order. */
void ending_close(void)
{
    is_open = false;
    for (destructors **place = &objects, *object; (object = *place);) {
        if (object->count || object->last) {
            place = &object->next;
        } else {
            *place = object->next;
            free(object);
        }
    }
}

static int keep(handler kept)
{
    handler *copy = malloc(sizeof *copy);
    if (!copy)
        return -1;
    *copy = kept;
    copy->earlier = handlers;
    handlers = copy;
    return 0;
}

RUNS_IN_ENGINE static int sx_at_exit_(void (*function)(void *), void *argument, void *object)
{
    return is_open ? keep((handler){.plain = function, .argument = argument})
                   : __cxa_atexit(function, argument, object);
}

RUNS_IN_ENGINE static int sx_at_thread_exit_(void (*function)(void *), void *argument, void *object)
{
    return is_open && gettid() == getpid()
               ? keep((handler){.plain = function, .argument = argument})
               : __cxa_thread_atexit_impl(function, argument, object);
}

RUNS_IN_ENGINE static int sx_on_exit_(void (*function)(int, void *), void *argument)
{
    return is_open ? keep((handler){.with_status = function, .argument = argument})
                   : on_exit(function, argument);
}

RUNS_IN_ENGINE static void sx_do_nothing_(void) {}

void *ending_substitute(const char *name)
{
    static const struct {
        const char *name;
        sx_function function;
    } substitutes[] = {{"__cxa_atexit", (sx_function)sx_at_exit_},
                       {"__cxa_thread_atexit", (sx_function)sx_at_thread_exit_},
                       {"on_exit", (sx_function)sx_on_exit_},
                       /* By the time that a destructor calls it, no handler is left. */
                       {"__cxa_finalize", sx_do_nothing_}};
    for (size_t i = 0; takes_over && i < COUNT_OF(substitutes); i++)
        if (strcmp(name, substitutes[i].name) == 0)
            return (void *)substitutes[i].function;
    return NULL;
}

/* gcc's start-up code, which that import gives away, adds one to every object. It only calls
 * __cxa_finalize() and libitm, and would cost each path more than a short program does. */
static size_t count_destructors(const loaded_object *object)
{
    size_t count = dynamic_value(object, DT_FINI_ARRAYSZ) / sizeof(sx_function);
    return count == 1 && object_imports(object, "_ITM_deregisterTMCloneTable") ? 0 : count;
}

/* Gives NULL for the start-up code's, which is empty. That is known by being the command's own. */
static sx_function last_destructor(const loaded_object *object)
{
    enum { LONGEST_EMPTY_FUNCTION = 13 };
    const loaded_object *ours = owner_of(&objects);
    const void *last = dynamic_entry(object, DT_FINI) ? dynamic_table(object, DT_FINI) : NULL;
    bool is_empty = last && dynamic_entry(ours, DT_FINI) &&
                    memcmp(last, dynamic_table(ours, DT_FINI), LONGEST_EMPTY_FUNCTION) == 0;
    return is_empty ? NULL : (sx_function)last;
}

bool ending_adopt(const loaded_object *object)
{
    if (!takes_over)
        return true;
    ElfW(Dyn) *size = dynamic_entry(object, DT_FINI_ARRAYSZ);
    ElfW(Dyn) *last = dynamic_entry(object, DT_FINI);
    destructors *kept = malloc(sizeof *kept), **place = &objects;
    if (!kept)
        return complain("out of memory");
    /* An object ends before those that it needs. */
    while (*place && !object_needs(object, (*place)->object))
        place = &(*place)->next;
    *kept = (destructors){object, dynamic_table(object, DT_FINI_ARRAY), count_destructors(object),
                          last_destructor(object), *place};
    *place = kept;
    return ((!size || overwrite(&size->d_un, 0)) &&
            (!last || overwrite(&last->d_un, (uintptr_t)sx_do_nothing_ - object->l_addr))) ||
           complain("cannot keep the destructors of %s from running", object->l_name);
}

/* One handler at a time, so that exit() first runs whatever that one registers. After the
 * destructors only the command's own handlers are left, which are not under test. */
RUNS_IN_ENGINE static void sx_end_program_(int status, void *unused)
{
    const handler *next = handlers;
    if (next) {
        handlers = next->earlier;
        on_exit(sx_end_program_, unused);
        if (next->plain)
            next->plain(next->argument);
        else
            next->with_status(status, next->argument);
        return;
    }
    const destructors *object = objects;
    if (!object) {
        fflush(NULL);
        /* Any other status of the child that confirms a fault is taken for a sanitizer's. */
        _exit(is_forked ? EXIT_SUCCESS : status);
    }
    objects = object->next;
    on_exit(sx_end_program_, unused);
    for (size_t i = object->count; i-- > 0;)
        object->array[i]();
    if (object->last)
        object->last();
}

RUNS_IN_ENGINE void sx_prepare_ending_(void)
{
    if (takes_over)
        on_exit(sx_end_program_, NULL);
}
