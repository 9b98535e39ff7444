#include "harness/frameworks/site.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "harness/skipped.h"
#include "native/executor/snapshot.h"
#include "support/hash.h"

typedef struct {
    locator locator;
    locator *engine;
    const char *file;
    unsigned line;
    bool is_past;
} line_locator;

static uint64_t line_site(locator *self)
{
    const line_locator *at = (const line_locator *)self;
    return at->file ? hash_join(hash_string(at->file), at->line) : at->line;
}

static uint64_t engine_address(locator *self)
{
    locator *inner = ((line_locator *)self)->engine;
    return inner->address(inner);
}

static uint64_t engine_caller(locator *self)
{
    locator *inner = ((line_locator *)self)->engine;
    return inner->caller(inner);
}

/* A symbol's name may start with a result type, and goes on with those of its arguments. */
static bool is_in_namespace(const char *function, const char *prefix)
{
    const char *found = strstr(function, prefix);
    return found && (size_t)(found - function) < strcspn(function, "<(") &&
           (found == function || found[-1] == ' ');
}

static bool is_frameworks_frame(const sx_frame *f)
{
    if (f->function &&
        (is_in_namespace(f->function, "testing::") || is_in_namespace(f->function, "Catch::") ||
         strncmp(f->function, "Unity", strlen("Unity")) == 0))
        return true;
    return f->file && (strstr(f->file, "/include/gmock/") || strstr(f->file, "/include/c++/"));
}

static bool is_in_file(const sx_frame *f, const char *file)
{
    return file && f->file && strstr(f->file, file);
}

/* How many of the innermost frames are inside the framework, and not the macro's. */
static size_t count_inner_frames(const sx_frame *frames, size_t count, const char *file)
{
    size_t inner = 0;
    while (inner < count && !is_in_file(&frames[inner], file))
        inner++;
    if (inner < count)
        return inner;
    for (inner = 0; inner < count && is_frameworks_frame(&frames[inner]);)
        inner++;
    return inner;
}

static size_t frames_from_line(locator *self, sx_frame *frames, size_t capacity)
{
    const line_locator *at = (const line_locator *)self;
    size_t count = at->is_past ? 0 : at->engine->frames(at->engine, frames, capacity);
    size_t inner = count_inner_frames(frames, count, at->file);
    count -= inner;
    memmove(frames, frames + inner, count * sizeof *frames);
    if (count == 0 && capacity > 0)
        frames[count++] = (sx_frame){0};
    if (count > 0 && at->file && !is_in_file(&frames[0], at->file))
        frames[0].file = at->file;
    if (count > 0 && at->line)
        frames[0].line = at->line;
    return count;
}

const char *macro_text(machine *m, value text)
{
    if (!is_constant(text))
        text = constant(machine_enumerate(m, text));
    return pinned_text(m, text,
                       "a name that was given to an assertion is symbolic, and was pinned");
}

static line_locator locator_at(machine *m, source_line where)
{
    prepare_question(executor_of(m));
    line_locator here = {.engine = m->path->locator, .is_past = where.is_past};
    here.locator = (locator){.fault_site = line_site,
                             .address = engine_address,
                             .caller = engine_caller,
                             .frames = frames_from_line};
    here.file = is_true(is_zero(m, where.file)) ? NULL : macro_text(m, where.file);
    here.line = (unsigned)machine_enumerate(m, where.line);
    return here;
}

void check_at(machine *m, source_line where, check *c)
{
    line_locator here = locator_at(m, where);
    m->path->locator = &here.locator;
    path_check(m->path, c);
    m->path->locator = here.engine;
    stop_if_dead(executor_of(m));
}

bool doom_at(machine *m, source_line where, const check *c)
{
    line_locator here = locator_at(m, where);
    m->path->locator = &here.locator;
    bool needs_words = path_doom(m->path, c);
    m->path->locator = here.engine;
    stop_if_dead(executor_of(m));
    return needs_words;
}

void skip_path(machine *m)
{
    path_note_assumption(m->path, SKIPPED_ASSUMPTION);
    machine_assume(m, constant(false));
    executor_stop(executor_of(m));
}

void fail_if(machine *m, source_line where, value fails, const char *format, ...)
{
    if (is_false(fails))
        return;
    char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    check c = {.fails = value_term(m->pool, fails, 1), .kind = FAULT_ASSERTION, .message = message};
    check_at(m, where, &c);
}
