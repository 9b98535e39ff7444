/* Picks the arguments of a call, and judges whether they make it wrong. */
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "misuse/fuzzer/world.h"
#include "support/hash.h"
#include "support/size_limits.h"

uint64_t roll_die(call *c)
{
    unsigned turn = c->dice_used++;
    uint64_t die = c->step->dice[turn % DICE];
    return turn < DICE || !die ? die : hash_join(die, turn);
}

bool is_mistake(call *c) { return ++c->arguments == c->step->mistake; }

void write_argument(call *c, const char *format, ...)
{
    size_t length = strlen(c->text);
    if (length && length + sizeof ", " < sizeof c->text)
        length += (size_t)snprintf(c->text + length, sizeof ", ", ", ");
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(c->text + length, sizeof c->text - length, format, arguments);
    va_end(arguments);
}

uint64_t mask_of(unsigned bits) { return bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX; }

bool is_busy(const context *x) { return x && (x->running || x->callbacks); }

static void name_context(call *c, context *x)
{
    if (!c->first) {
        c->first = x;
    } else if (x && x != c->first) {
        c->second = x;
        c->wrong = true;
    }
}

static context *usual_context(const call *c) { return c->first ? c->first : &world.contexts[0]; }

static context *other_context(const call *c)
{
    return &world.contexts[usual_context(c) == &world.contexts[0]];
}

static sx_context *pick_context_or_null(call *c, context *x)
{
    if (is_mistake(c)) {
        x = NULL;
        c->wrong = true;
    }
    name_context(c, x);
    write_argument(c, "%s", x ? x->label : "NULL");
    return x ? x->cx : NULL;
}

sx_context *pick_context(call *c)
{
    return pick_context_or_null(c, &world.contexts[roll_die(c) % 8 == 7]);
}

sx_context *pick_first_context(call *c) { return pick_context_or_null(c, &world.contexts[0]); }

/* A handle of a freed context is beyond any check, so it is never picked. */
static bool may_be_touched(const origin *o) { return !o->owner || o->life == o->owner->life; }

static health health_of(const origin *o)
{
    return o->owner && o->resets != o->owner->resets ? BROKEN : o->health;
}

path *new_manual_path(context *x, sx_path *handle)
{
    path *p = &world.paths[world.path_count++];
    *p = (path){origin_in(x, 'p'), handle, .on_track = true};
    p->symbols_are_secrets = sx_const(x->cx, 1, 1);
    return p;
}

static path *any_manual_path(uint64_t die, bool sound)
{
    for (size_t i = 0; i < world.path_count; i++) {
        path *p = &world.paths[(die % world.path_count + i) % world.path_count];
        if (may_be_touched(&p->from) && (!sound || p->from.health == SOUND))
            return p;
    }
    return NULL;
}

static path *fitting_path(call *c, uint64_t die)
{
    path *p = c->frame->own ? c->frame->own : any_manual_path(die, true);
    context *x = &world.contexts[0];
    if (p || is_busy(x) || world.path_count == MOST_PATHS)
        return p;
    call opening = {.step = c->step, .frame = c->frame, .first = x, .in_doubt = x->odd_options};
    write_argument(&opening, "%s", x->label);
    announce(&opening, "sx_path_new");
    x->must_not_prove &= sx_error(x->cx) != SX_OK;
    sx_path *handle = sx_path_new(x->cx);
    return handle ? new_manual_path(x, handle) : NULL;
}

static bool is_refused(const path *p, path_use use)
{
    const context *x = p->from.owner;
    if (use == TO_DRIVE)
        return is_busy(x);
    return use == TO_CHANGE && (x->callbacks || (x->running && p->handle != x->running_path));
}

sx_path *pick_path(call *c, path_use use)
{
    static path stale;
    uint64_t die = roll_die(c);
    path *p = !is_mistake(c) ? fitting_path(c, die) : die % 3 ? any_manual_path(die, false) : NULL;
    if (!p && world.kept_path && c->frame->block == IN_MAIN && die % 2) {
        stale = (path){{BROKEN, &world.contexts[0], .label = "path_of_a_run"},
                       .handle = world.kept_path};
        p = &stale;
    }
    write_argument(c, "%s", p ? p->from.label : "NULL");
    c->wrong |= !p || p->from.health == BROKEN || is_refused(p, use);
    if (!p)
        return NULL;
    name_context(c, p->from.owner);
    c->path = p;
    return p->handle;
}

static bool surely_serves(const call *c, const origin *o)
{
    const sx_path *wanted = c->path ? c->path->handle : c->bound_to;
    /* In a run, the values of manual paths serve nowhere. */
    if (!wanted && o->owner && o->owner->running)
        wanted = c->frame->own ? c->frame->own->handle : (const sx_path *)c;
    return !o->path || !wanted || o->path == wanted;
}

static void judge(call *c, const origin *o)
{
    static const char no_path;
    name_context(c, o->owner);
    c->wrong |= health_of(o) == BROKEN;
    c->in_doubt |= health_of(o) == UNSURE || !surely_serves(c, o);
    if (o->path)
        c->bound_to = c->bound_to && c->bound_to != o->path ? (const sx_path *)&no_path : o->path;
    write_argument(c, "%s", o->label);
}

static bool fits(const call *c, const origin *o)
{
    return health_of(o) == SOUND && o->owner == usual_context(c) && surely_serves(c, o);
}

/* The newest are the likeliest, so that terms grow deep. */
static size_t held_index(size_t count, uint64_t die, size_t attempt)
{
    size_t held = count < MOST_HELD ? count : MOST_HELD;
    return (count - 1 - (die % (die & 1 << 8 ? held : 3) + attempt) % held) % MOST_HELD;
}

static value constant(context *x, unsigned bits, uint64_t number)
{
    value v = {.from = {SOUND, x, x->life, .resets = x->resets}, .bits = bits, .known = bits <= 64};
    v.secret = number & mask_of(bits);
    v.expr = sx_const(x->cx, bits, number);
    v.from.health = world.short_of_memory ? UNSURE : SOUND;
    snprintf(v.from.label, LABEL_BYTES, "sx_const(%s, %u, %#" PRIx64 ")", x->label, bits, v.secret);
    return v;
}

static value literal(unsigned bits, int64_t number, health state)
{
    value v = {{.health = state}, sx_lit(number), bits, bits <= 64, (uint64_t)number};
    snprintf(v.from.label, LABEL_BYTES, "sx_lit(%" PRId64 ")", number);
    return v;
}

static uint64_t interesting_number(uint64_t die, unsigned bits)
{
    uint64_t top = UINT64_C(1) << (bits < 64 ? bits - 1 : 63), small = die >> 60;
    const uint64_t numbers[] = {small, small, small, -small, top, top - 1, die >> 8, die};
    return numbers[(die >> 16) % COUNT_OF(numbers)];
}

static value fitting_value(call *c, unsigned bits, uint64_t die)
{
    static const unsigned widths[] = {8, 8, 8, 1, 16, 32, 64, 64, 5, 33, 128};
    const frame *f = c->frame;
    for (size_t i = 0; (die >> 12) % 4 && i < f->value_count && i < MOST_HELD; i++) {
        const value *v = &f->values[held_index(f->value_count, die, i)];
        if (fits(c, &v->from) && (bits == ANY_BITS || v->bits == bits))
            return *v;
    }
    bits = bits == ANY_BITS ? widths[die % COUNT_OF(widths)] : bits;
    return constant(usual_context(c), bits, interesting_number(die, bits));
}

static value careless_value(call *c, unsigned bits, uint64_t die)
{
    const frame *f = c->frame;
    const value *held = f->value_count ? &f->values[held_index(f->value_count, die, 0)] : NULL;
    switch ((die >> 12) % 8) {
    case 0:
        return constant(other_context(c), bits == ANY_BITS ? 8 : bits, die);
    case 1:
        return constant(usual_context(c), bits % 64 + 1, die);
    case 2:
        return literal(bits ? bits : 64, INT64_MAX, bits && bits < 63 ? BROKEN : UNSURE);
    case 3:
        held = f->block == IN_MAIN && world.kept_value.from.owner ? &world.kept_value : NULL;
        break;
    default:
        break;
    }
    if (held && may_be_touched(&held->from))
        return *held;
    return (value){.from = {BROKEN, .label = "(sx_expr){0}"}, .bits = bits ? bits : 8};
}

static value judged(call *c, value v, unsigned bits)
{
    judge(c, &v.from);
    c->wrong |= bits != ANY_BITS && v.bits != bits && v.from.health == SOUND;
    v.known &= v.from.health == SOUND;
    return v;
}

value pick_value(call *c, unsigned bits)
{
    uint64_t die = roll_die(c);
    return judged(c, is_mistake(c) ? careless_value(c, bits, die) : fitting_value(c, bits, die),
                  bits);
}

value pick_value_or_literal(call *c, unsigned bits)
{
    uint64_t die = roll_die(c);
    if (die % 4 != 3 || c->arguments + 1 == c->step->mistake)
        return pick_value(c, bits);
    c->arguments++;
    return judged(c, literal(bits, (int64_t)(die >> 60 & mask_of(bits - 1)), SOUND), bits);
}

value pick_size(call *c)
{
    uint64_t die = roll_die(c);
    if (die % 4 == 3 || c->arguments + 1 == c->step->mistake)
        return pick_value(c, 64);
    c->arguments++;
    return judged(c, literal(64, (int64_t)((die >> 8) % (die % 4 ? 5 : OBJECT_BYTES)), SOUND), 64);
}

pointer pick_pointer(call *c)
{
    const frame *f = c->frame;
    uint64_t die = roll_die(c);
    bool careless = is_mistake(c);
    pointer picked = {.from = {SOUND, .label = "(sx_ptr){0}"}};
    for (size_t i = 0; i < f->pointer_count && i < MOST_HELD && !picked.from.owner; i++) {
        const pointer *p = &f->pointers[held_index(f->pointer_count, die, i)];
        if (careless ? may_be_touched(&p->from) && p->from.owner : fits(c, &p->from))
            picked = *p;
    }
    if (careless && die % 3 == 0 && f->block == IN_MAIN && world.kept_pointer.from.owner &&
        may_be_touched(&world.kept_pointer.from))
        picked = world.kept_pointer;
    judge(c, &picked.from);
    return picked;
}

const char *pick_name(call *c)
{
    static char too_long[LONGEST_NAME + 2];
    static const char *const names[] = {"x", "y", "x#2", "a \"b\"\n\xff%s"};
    const char *const wrong_names[] = {NULL, "", memset(too_long, 'n', LONGEST_NAME + 1)};
    static const char *const wrong_labels[] = {"NULL", "\"\"", "too_long"};
    uint64_t die = roll_die(c);
    if (is_mistake(c)) {
        c->wrong = true;
        write_argument(c, "%s", wrong_labels[die % COUNT_OF(wrong_names)]);
        return wrong_names[die % COUNT_OF(wrong_names)];
    }
    write_argument(c, "\"%.3s\"", names[die % COUNT_OF(names)]);
    return names[die % COUNT_OF(names)];
}

uint64_t pick_number(call *c, uint64_t least, uint64_t most)
{
    const uint64_t beyond[] = {least - 1, most + 1, UINT32_MAX, SX_U32};
    uint64_t die = roll_die(c), number = least + (most < least ? 0 : die % (most - least + 1));
    if (is_mistake(c))
        number = (uint32_t)beyond[die % COUNT_OF(beyond)];
    c->wrong |= number < least || number > most;
    write_argument(c, "%" PRIu64, number);
    return number;
}

const sx_input *pick_input(call *c)
{
    size_t index = roll_die(c) % INPUTS;
    if (!world.inputs[index] && !world.short_of_memory)
        world.inputs[index] = sx_input_from_bytes(world.contexts[1].cx, "\1\2\3\4", 2 * index);
    const sx_input *input = is_mistake(c) ? NULL : world.inputs[index];
    c->wrong |= !input;
    write_argument(c, input ? "inputs[%zu]" : "NULL", index);
    return input;
}

type pick_type(call *c)
{
#define TYPE(name, ...)                                                                            \
    {                                                                                              \
        name, #name, __VA_ARGS__                                                                   \
    }
    static const type types[] = {
        TYPE(SX_U8, 8, false, false),     TYPE(SX_U8, 8, false, false),
        TYPE(SX_I8, 8, true, false),      TYPE(SX_U16, 16, false, false),
        TYPE(SX_I16_BE, 16, true, true),  TYPE(SX_I32, 32, true, false),
        TYPE(SX_U32_BE, 32, false, true), TYPE(SX_U64, 64, false, false),
        TYPE(SX_I64, 64, true, false),    TYPE(SX_U64_BE, 64, false, true)};
    static const type wrong_types[] = {TYPE(SX_VOID, 8, false, false),
                                       TYPE(SX_PTR, 8, false, false), TYPE(32, 32, false, false),
                                       TYPE(SX_F64_BE + 1, 64, false, false)};
    uint64_t die = roll_die(c);
    bool mistake = is_mistake(c);
    type t = mistake ? wrong_types[die % COUNT_OF(wrong_types)] : types[die % COUNT_OF(types)];
    c->wrong |= mistake;
    write_argument(c, "%s", t.name);
    return t;
}
