#include "misuse/fuzzer/world.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "common/failing_malloc.h"

struct world world;
static const program no_steps;

static void trace_line(const char *format, ...) PRINTF_LIKE(1, 2);

static void trace_line(const char *format, ...)
{
    if (!world.trace)
        return;
    va_list arguments;
    va_start(arguments, format);
    fprintf(world.trace, "%*s", 4 * (int)world.depth, "");
    vfprintf(world.trace, format, arguments);
    va_end(arguments);
    fputc('\n', world.trace);
    fflush(world.trace);
}

void world_fail(const char *format, ...)
{
    char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    trace_line("FAILED: %s", message);
    _exit(2);
}

void check_errors(void)
{
    for (context *x = world.contexts; x < world.contexts + COUNT_OF(world.contexts); x++) {
        const char *message = sx_error_message(x->cx);
        if (sx_error(x->cx) == SX_OK && x->must_err)
            world_fail("%s has no error after a wrong call", x->label);
        if (sx_error(x->cx) == SX_OK)
            continue;
        if (!x->may_err && !world.short_of_memory)
            world_fail("%s has an error after right calls: %s", x->label, message);
        const char *cause = strstr(message, ": ");
        if (strncmp(message, "sx_", 3) != 0 || !cause || !cause[2])
            world_fail("the error names no call or no cause: %s", message);
        x->must_not_prove = true;
    }
}

void open_context(context *x)
{
    stop_failing_allocations();
    *x = (context){sx_context_new(), x->label, .life = x->life + 1, .resets = x->resets + 1};
    REQUIRE(sx_set_options(x->cx, "max-paths=12 max-depth=12 solver.timeout=100ms") == SX_OK);
    install_callbacks(x);
}

void forget_reset_context(context *x)
{
    *x = (context){x->cx, x->label, x->life, x->resets + 1, .odd_options = x->odd_options};
}

static void run_steps(frame *f, size_t *next)
{
    while (*next < world.program->count) {
        const step *s = &world.program->steps[(*next)++];
        if (s->block != f->block)
            continue;
        if (f->steps_to_skip) {
            f->steps_to_skip--;
            continue;
        }
        s->action->perform(&(call){.step = s, .frame = f});
        check_errors();
    }
}

void run_block(block which, path *own, const value *argument)
{
    static const char *const names[] = {"main",     "body",       "model",
                                        "on_fork",  "on_release", "on_input",
                                        "on_fault", "want_flip",  "priority"};
    frame f = world.main;
    f.block = which;
    f.own = own;
    f.steps_to_skip = 0;
    if (argument)
        f.values[f.value_count++ % MOST_HELD] = *argument;
    size_t first = 0;
    while (first < world.program->count && world.program->steps[first].block != which)
        first++;
    /* A body may be left by longjmp, so the depth is worked out and not counted. */
    unsigned outer = world.depth;
    world.depth = world.contexts[0].running + world.contexts[0].callbacks + (which == IN_MODEL);
    if (first < world.program->count)
        trace_line("%s(%s):", names[which], own ? own->from.label : "");
    run_steps(&f, &first);
    world.depth = outer;
}

static void recover_from_longjmp(void)
{
    context *x = &world.contexts[0];
    world.depth = x->callbacks = 0;
    x->running = false;
    trace_line("sx_reset(%s)", x->label);
    const program *steps = world.program;
    world.program = &no_steps;
    sx_reset(x->cx);
    world.program = steps;
    forget_reset_context(x);
    for (size_t i = 0; i < world.path_count; i++)
        if (world.paths[i].from.owner == x)
            world.paths[i].from.health = BROKEN;
}

void world_run(const program *p, FILE *trace)
{
    static size_t next;
    long blocks = live_allocations();
    world = (struct world){p, trace, .contexts = {{.label = "cx"}, {.label = "other"}}};
    open_context(&world.contexts[0]);
    open_context(&world.contexts[1]);
    next = 0;
    if (setjmp(world.escape))
        recover_from_longjmp();
    run_steps(&world.main, &next);

    stop_failing_allocations();
    world.program = &no_steps;
    sx_context_free(world.contexts[0].cx);
    sx_context_free(world.contexts[1].cx);
    for (size_t i = 0; i < world.path_count; i++)
        REQUIRE(world.paths[i].from.health == BROKEN);
    for (size_t i = 0; i < INPUTS; i++)
        sx_input_free(world.inputs[i]);
    if (live_allocations() != blocks)
        world_fail("%ld blocks leak", live_allocations() - blocks);
}

void announce_rejectable(call *c, const char *function)
{
    trace_line("%s(%s)%s", function, c->text, c->wrong ? "    // wrong" : "");
}

void announce(call *c, const char *function)
{
    announce_rejectable(c, function);
    if (c->second && (c->wrong || c->in_doubt))
        c->second->may_err = true;
    if (c->first && (c->wrong || c->in_doubt))
        c->first->may_err = true;
    if (c->first && c->wrong)
        c->first->must_err = c->first->must_not_prove = true;
}

void check_status(const call *c, sx_status status)
{
    if (c->wrong)
        REQUIRE(status != SX_OK && sx_error_message(c->first ? c->first->cx : NULL)[0]);
    else if (!c->in_doubt && !world.short_of_memory)
        REQUIRE(status == SX_OK);
}

origin origin_in(context *x, char letter)
{
    origin made = {SOUND, x, .life = x ? x->life : 0, .resets = x ? x->resets : 0};
    snprintf(made.label, sizeof made.label, "%c%u", letter, ++world.labels);
    return made;
}

static origin origin_of_result(call *c, char letter)
{
    origin made = origin_in(c->first, letter);
    bool may_have_failed = c->in_doubt || world.short_of_memory;
    if (c->wrong)
        made.health = BROKEN;
    else if (may_have_failed && (!c->first || sx_error(c->first->cx) != SX_OK))
        made.health = UNSURE;
    made.path = c->path ? c->path->handle : c->bound_to;
    trace_line("  -> %s", made.label);
    return made;
}

void give_value(call *c, sx_expr x, unsigned bits, bool known, uint64_t secret)
{
    value v = {origin_of_result(c, 'v'), x, bits, known, secret & mask_of(bits)};
    v.known &= v.from.health == SOUND && bits <= 64 &&
               (!c->path || (c->path->on_track && sx_path_alive(c->path->handle)));
    uint64_t constant;
    if (v.from.health == SOUND && sx_width(x) != bits && bits != ANY_BITS)
        world_fail("%s has %u bits, not %u", v.from.label, sx_width(x), bits);
    if (v.known && sx_as_const(x, &constant) && constant != v.secret)
        world_fail("%s is %#" PRIx64 ", not %#" PRIx64, v.from.label, constant, v.secret);
    c->frame->values[c->frame->value_count++ % MOST_HELD] = v;
}

void give_pointer(call *c, pointer p)
{
    p.from = origin_of_result(c, 'q');
    p.known &= p.from.health == SOUND && (!c->path || sx_path_alive(c->path->handle));
    c->frame->pointers[c->frame->pointer_count++ % MOST_HELD] = p;
}

void lose_secrets(call *c)
{
    if (!c->path || !c->path->on_track)
        return;
    c->path->on_track = false;
    c->path->from.owner->secrets_were_followed = true;
}

void branch_secrets(call *c, bool known, bool holds)
{
    if (!known || c->wrong || (c->in_doubt && c->first && sx_error(c->first->cx) != SX_OK))
        lose_secrets(c);
    else if (c->path)
        c->path->on_track &= holds;
}

void check_secrets(call *c, bool known, bool holds)
{
    if (known && !holds && c->path && c->path->on_track && sx_path_alive(c->path->handle))
        c->path->from.owner->must_not_prove = true;
    if (!known || !holds || c->wrong)
        lose_secrets(c);
}
