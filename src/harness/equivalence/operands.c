#include "harness/equivalence/operands.h"

#include "expr/float_term.h"
#include "memory/access.h"
#include "path/access.h"
#include "path/inputs.h"

_Static_assert((int)LARGEST_BUFFER <= (int)LARGEST_EAGER_INPUT,
               "two objects can share an input's bytes only if each of them is a variable");

enum { NUMBER_BYTES = 8 };

static memory *objects_of(machine *m) { return &m->path->now.memory; }

/* Leaves the model if the path has died. */
static void require_alive(machine *m) { machine_assume(m, constant(path_alive(m->path))); }

static object_id newest_object(machine *m)
{
    require_alive(m);
    return memory_object_count(objects_of(m));
}

term object_size(const machine *m, object_id id)
{
    return memory_object(&m->path->now.memory, id)->size;
}

static target target_in(machine *m, object_id id, uint64_t offset)
{
    return (target){TERM_TRUE,
                    memory_object(objects_of(m), id)->whole,
                    id,
                    term_const(m->pool, 64, offset),
                    {offset, offset},
                    0};
}

static term read_at(machine *m, object_id id, uint64_t offset, unsigned bytes)
{
    target from = target_in(m, id, offset);
    return memory_read(objects_of(m), &m->path->host, &(targets){&from, 1, 1}, bytes).value;
}

term object_byte(machine *m, object_id id, uint64_t offset) { return read_at(m, id, offset, 1); }

term operands_number(machine *m, const operands *o, size_t index)
{
    return read_at(m, o->numbers, index * NUMBER_BYTES, NUMBER_BYTES);
}

static void set_number(machine *m, const operands *o, size_t index, term number)
{
    require_alive(m);
    target to = target_in(m, o->numbers, index * NUMBER_BYTES);
    memory_write(objects_of(m), &m->path->host, &(targets){&to, 1, 1}, (tagged){number, TERM_NONE});
    machine_forget_memory(m);
}

static void set_contents(machine *m, object_id id, object_id from)
{
    memory_set_contents(objects_of(m), &m->path->host, id, from);
    machine_forget_memory(m);
}

term operands_extend(term_pool *pool, sx_type type, term word)
{
    term number = term_extract(pool, word, 0, bits_of(type));
    return has_sign(type) ? term_sext(pool, number, 64) : term_zext(pool, number, 64);
}

static term make_float(machine *m, const formal *f)
{
    term_pool *pool = m->pool;
    term x = path_symbol(m->path, f->name, f->type);
    term least = term_const(pool, bits_of(f->type), f->least);
    if (f->has_range && f->least == f->most) {
        machine_assume(m, value_of(pool, term_eq(pool, x, least)));
        x = least;
    } else if (f->has_range) {
        term inside = term_float_compare(pool, IS_LESS | IS_EQUAL, x,
                                         term_const(pool, bits_of(f->type), f->most));
        inside = term_and(pool, inside, term_float_compare(pool, IS_LESS | IS_EQUAL, least, x));
        machine_assume(m, value_of(pool, inside));
    }
    return term_zext(pool, x, 64);
}

static term make_number(machine *m, const formal *f)
{
    if (is_float_type(f->type))
        return make_float(m, f);
    term_pool *pool = m->pool;
    unsigned width = bits_of(f->type);
    term number = path_symbol(m->path, f->name, f->type);
    term least = term_const(pool, width, f->least), most = term_const(pool, width, f->most);
    term inside = has_sign(f->type)
                      ? term_and(pool, term_sle(pool, least, number), term_sle(pool, number, most))
                      : term_and(pool, term_ule(pool, least, number), term_ule(pool, number, most));
    machine_assume(m, value_of(pool, inside));
    if (f->least == f->most)
        return term_const(pool, 64, f->most);
    if (has_sign(f->type) && (int64_t)f->least < 0)
        return term_sext(pool, number, 64);
    /* Without the bits that the range clears, a small length is a single variable. */
    while (width > 1 && f->most <= low_mask(width - 1))
        width--;
    return term_zext(pool, term_extract(pool, number, 0, width), 64);
}

/* A new object that starts with the bytes of another, and that cannot be freed. */
static object_id make_twin(machine *m, object_id of, const char *name, term size)
{
    object_info info = *memory_object(objects_of(m), of);
    info.name = name;
    info.size = size;
    info.storage = STORAGE_STATIC;
    path_allocate(m->path, info);
    object_id twin = newest_object(m);
    set_contents(m, twin, of);
    return twin;
}

/* The object ends with the first terminator, so that reading further is a fault. */
static object_id end_at_terminator(machine *m, object_id bytes, const formal *f)
{
    term_pool *pool = m->pool;
    term zero = term_const(pool, 8, 0), size = term_const(pool, 64, f->most);
    machine_assume(m, value_of(pool, term_eq(pool, object_byte(m, bytes, f->most - 1), zero)));
    for (uint64_t count = f->most - 1; count > 0; count--)
        size = term_ite(pool, term_eq(pool, object_byte(m, bytes, count - 1), zero),
                        term_const(pool, 64, count), size);
    return make_twin(m, bytes, f->name, size);
}

static object_id make_input(machine *m, const char *name, term size, uint64_t most)
{
    require_alive(m);
    path_input_object_of_size(m->path, name, size, most);
    return newest_object(m);
}

static void protect(machine *m, object_id id)
{
    memory_protect_object(objects_of(m), &m->path->host, id, TERM_TRUE);
}

static buffer_objects make_buffer(machine *m, const operands *o, const formal *f)
{
    term_pool *pool = m->pool;
    term size = term_const(pool, 64, f->size.extra);
    if (f->size.length != NO_ARGUMENT)
        size = term_add(pool, size,
                        term_mul(pool, operands_number(m, o, f->size.length),
                                 term_const(pool, 64, f->size.scale)));
    buffer_objects b = {.original = make_input(m, f->name, size, f->most)};
    if (f->role == ROLE_STRING)
        b.original = end_at_terminator(m, b.original, f);
    b.second = b.passed = make_twin(m, b.original, f->name, object_size(m, b.original));
    if (is_written(f))
        b.saved = make_twin(m, b.original, f->name, size);
    else
        protect(m, b.passed);
    return b;
}

void operands_make(machine *m, operands *o)
{
    const prototype *s = &o->plan->prototype;
    uint64_t bytes = (uint64_t)NUMBER_BYTES * NUMBER_COUNT;
    path_allocate(m->path, (object_info){.name = "of the engine",
                                         .size = term_const(m->pool, 64, bytes),
                                         .storage = STORAGE_STATIC});
    o->numbers = newest_object(m);
    for (size_t i = 0; i < s->count; i++)
        if (!is_buffer(&s->formals[i]))
            set_number(m, o, i, make_number(m, &s->formals[i]));
    for (size_t i = 0; i < s->count; i++)
        if (is_buffer(&s->formals[i]))
            o->buffers[i] = make_buffer(m, o, &s->formals[i]);
    if (o->plan->arrangement == UNDO_OUTPUT) {
        const char *name = s->formals[o->plan->sink].name;
        term size = object_size(m, o->buffers[o->plan->sized_like].original);
        object_id bytes_before = make_input(m, name, size, s->formals[o->plan->sized_like].most);
        o->buffers[o->plan->sink].second = make_twin(m, bytes_before, name, size);
    }
    o->first_new = newest_object(m) + 1;
}

void operands_save(machine *m, const operands *o, term result, term is_changed)
{
    set_number(m, o, FIRST_RESULT, result);
    set_number(m, o, FIRST_IS_CHANGED, term_zext(m->pool, is_changed, 64));
    for (size_t i = 0; i < o->plan->prototype.count; i++)
        if (o->buffers[i].saved)
            set_contents(m, o->buffers[i].saved, o->buffers[i].passed);
}

static value pointer_to(machine *m, object_id id)
{
    const object_info *info = memory_object(objects_of(m), id);
    return (value){info->address, TERM_NONE,
                   term_const(m->pool, TAG_BITS, region_tag(info->whole))};
}

/* Callers extend a narrow argument to 32 bits, which clang relies on. The rest may be anything. */
static value as_passed(machine *m, sx_type type, term number)
{
    term_pool *pool = m->pool;
    number = operands_extend(pool, type, number);
    if (bits_of(type) < 64)
        number =
            term_concat(pool, path_uninitialized(m->path, 32), term_extract(pool, number, 0, 32));
    return value_of(pool, number);
}

static void list_arguments(machine *m, const operands *o, bool restores_buffers, value *arguments)
{
    const prototype *s = &o->plan->prototype;
    for (size_t i = 0; i < s->count; i++) {
        const buffer_objects *b = &o->buffers[i];
        if (b->saved && restores_buffers)
            set_contents(m, b->passed, b->original);
        arguments[i] = b->passed ? pointer_to(m, b->passed)
                                 : as_passed(m, s->formals[i].type, operands_number(m, o, i));
    }
}

void operands_for_first(machine *m, const operands *o, value arguments[SX_MAX_ARGUMENTS])
{
    list_arguments(m, o, true, arguments);
}

void operands_for_second(machine *m, const operands *o, value arguments[SX_MAX_ARGUMENTS])
{
    const plan *p = o->plan;
    list_arguments(m, o, p->arrangement == SIDE_BY_SIDE, arguments);
    term result = operands_number(m, o, FIRST_RESULT);
    if (p->arrangement == UNDO_RESULT)
        arguments[0] = as_passed(m, p->prototype.result, result);
    if (p->arrangement != UNDO_OUTPUT)
        return;

    const formal *formals = p->prototype.formals;
    object_id written = o->buffers[p->sink].saved;
    term size = object_size(m, written);
    if (p->length != NO_ARGUMENT) {
        size = result;
        arguments[p->length] = as_passed(m, formals[p->length].type, result);
    }
    object_id given = make_twin(m, written, formals[p->source].name, size);
    protect(m, given);
    arguments[p->source] = pointer_to(m, given);
    arguments[p->sink] = pointer_to(m, o->buffers[p->sink].second);
}
