/* Puts a fault at the line that one of cmocka's macros named. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "harness/cmocka/rules.h"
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
    return hash_join(hash_string(at->file), at->line);
}

static uint64_t engine_address(locator *self)
{
    locator *engine = ((line_locator *)self)->engine;
    return engine->address(engine);
}

static uint64_t engine_caller(locator *self)
{
    locator *engine = ((line_locator *)self)->engine;
    return engine->caller(engine);
}

static size_t frames_from_line(locator *self, sx_frame *frames, size_t capacity)
{
    const line_locator *at = (const line_locator *)self;
    size_t count = at->is_past ? 0 : at->engine->frames(at->engine, frames, capacity);
    if (count == 0 && capacity > 0)
        frames[count++] = (sx_frame){0};
    if (count > 0) {
        if (!frames[0].file || !strstr(frames[0].file, at->file))
            frames[0].file = at->file;
        frames[0].line = at->line;
    }
    return count;
}

const char *macro_text(machine *m, value text)
{
    if (!is_constant(text))
        text = constant(machine_enumerate(m, text));
    return pinned_text(m, text, "a name that was given to cmocka is symbolic, and was pinned");
}

void check_at(machine *m, source_line where, check *c)
{
    line_locator here = {.engine = m->path->locator, .is_past = where.is_past};
    here.locator = (locator){.fault_site = line_site,
                             .address = engine_address,
                             .caller = engine_caller,
                             .frames = frames_from_line};
    here.file = macro_text(m, where.file);
    here.line = (unsigned)machine_enumerate(m, where.line);
    m->path->locator = &here.locator;
    path_check(m->path, c);
    m->path->locator = here.engine;
    machine_assume(m, constant(path_alive(m->path)));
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
