#include "harness/equivalence/mismatch.h"

#include <inttypes.h>
#include <string.h>

#include "expr/float_term.h"
#include "harness/equivalence/isolation.h"
#include "memory/interval.h"
#include "path/check.h"
#include "support/float_text.h"

enum { SHOWN_BYTES = 16 };

/* The first bytes of `got`, as many as `expected` has, should be those. */
typedef struct {
    const char *name;
    object_id expected, got;
    uint64_t most;
    tolerance tolerance;
} buffer_pair;

typedef struct {
    check check;
    machine *machine;
    const operands *operands;
    term expected, got; /* results; equal terms if they are not compared */
    term results_differ;
    buffer_pair pairs[SX_MAX_ARGUMENTS];
    size_t pair_count;
} agreement;

/* One mismatch, on its way to becoming text. */
typedef struct {
    const agreement *agreement;
    machine *machine;
    const plan *plan;
    const model *witness;
    writer out;
} wording;

static term numbers_differ(term_pool *pool, tolerance t, term a, term b)
{
    if (!t.by_value)
        return term_ne(pool, a, b);
    a = term_extract(pool, a, 0, t.width);
    return term_not(pool, term_floats_within(pool, a, term_extract(pool, b, 0, t.width), t.ulps));
}

static term element_of(machine *m, object_id id, uint64_t offset, unsigned bytes)
{
    term element = object_byte(m, id, offset);
    for (unsigned i = 1; i < bytes; i++)
        element = term_concat(m->pool, object_byte(m, id, offset + i), element);
    return element;
}

/* A whole float that does not agree counts as a difference in its first byte. */
static term byte_differs(machine *m, const buffer_pair *pair, uint64_t offset)
{
    term_pool *pool = m->pool;
    term unequal =
        term_ne(pool, object_byte(m, pair->expected, offset), object_byte(m, pair->got, offset));
    unsigned bytes = pair->tolerance.by_value ? pair->tolerance.width / 8 : 1;
    uint64_t start = offset - offset % bytes;
    if (element_bytes(pair->tolerance, start, pair->most) == 1)
        return unequal;
    term expected = element_of(m, pair->expected, start, bytes);
    term apart =
        numbers_differ(pool, pair->tolerance, expected, element_of(m, pair->got, start, bytes));
    term is_cut =
        term_ult(pool, object_size(m, pair->expected), term_const(pool, 64, start + bytes));
    return term_ite(pool, is_cut, unequal, offset == start ? apart : TERM_FALSE);
}

static uint64_t evaluate(const wording *w, term t)
{
    return term_evaluate(w->machine->pool, t, w->witness);
}

static void write_function(wording *w, bool second)
{
    const sx_comparison *request = &w->plan->request;
    sx_frame first_place = isolation_frame_of(w->machine, request->first);
    sx_frame second_place = isolation_frame_of(w->machine, request->second);
    const char *name = second ? second_place.function : first_place.function;
    if (!first_place.function || !second_place.function ||
        strcmp(first_place.function, second_place.function) == 0)
        write_text(&w->out, second ? "the second " : "the first ");
    write_text(&w->out, name ? excerpt_of(name).text : "function");
}

static void write_pointer(wording *w, uint64_t address)
{
    const operands *o = w->agreement->operands;
    const memory *objects = &w->machine->path->now.memory;
    object_id id = address >= FIRST_SLOT ? memory_object_at(objects, address) : NO_OBJECT;
    term pointer = term_const(w->machine->pool, 64, address);
    if (!address) {
        write_text(&w->out, "null");
    } else if (evaluate(w, isolation_in_new_object(w->machine, pointer, o->first_new))) {
        write_text(&w->out, "a pointer into a new heap block");
    } else if (id) {
        int64_t offset = (int64_t)(address - memory_object(objects, id)->address);
        write_text(&w->out, memory_object(objects, id)->name);
        write_format(&w->out, "%+" PRId64, offset);
    } else {
        write_format(&w->out, "the address 0x%" PRIx64, address);
    }
}

static void write_number(wording *w, sx_type type, term number)
{
    uint64_t bits = evaluate(w, number);
    if (type == SX_PTR) {
        write_pointer(w, bits);
        return;
    }
    if (is_float_type(type))
        write_float(&w->out, bits_of(type), bits);
    else if (has_sign(type))
        write_format(&w->out, "%" PRId64, (int64_t)bits);
    else
        write_format(&w->out, "%" PRIu64, bits);
    write_format(&w->out, " (0x%" PRIx64 ")", bits & low_mask(bits_of(type)));
}

static void write_return(wording *w, bool second)
{
    const agreement *a = w->agreement;
    write_function(w, second);
    write_text(&w->out, " returns ");
    if (second)
        write_number(w, plan_second_result(w->plan), a->got);
    else
        write_number(w, w->plan->prototype.result,
                     operands_number(w->machine, a->operands, FIRST_RESULT));
}

static uint64_t size_of(const wording *w, object_id id)
{
    return evaluate(w, object_size(w->machine, id));
}

/* The row of bytes that holds `offset`, of the first `size`. */
static void write_row(wording *w, object_id id, uint64_t offset, uint64_t size)
{
    uint64_t start = offset - offset % SHOWN_BYTES, end = lesser(size, start + SHOWN_BYTES);
    write_text(&w->out, start ? "[... " : "[");
    for (uint64_t at = start; at < end; at++)
        write_format(&w->out, "%s%02" PRIx64, at > start ? " " : "",
                     evaluate(w, object_byte(w->machine, id, at)));
    write_text(&w->out, end < size ? " ...]" : "]");
}

static void write_first_output(wording *w, uint64_t offset, const buffer_pair *pair)
{
    const operands *o = w->agreement->operands;
    object_id left = pair->expected;
    for (size_t i = 0; i < w->plan->prototype.count; i++)
        if (o->buffers[i].second == pair->got)
            left = o->buffers[i].saved;
    uint64_t size = size_of(w, left);
    if (w->plan->length != NO_ARGUMENT)
        size = evaluate(w, operands_number(w->machine, o, FIRST_RESULT));
    write_function(w, false);
    write_text(&w->out, " leaves ");
    write_row(w, left, offset < size ? offset : 0, size);
}

static void write_difference(wording *w, const buffer_pair *pair)
{
    uint64_t size = size_of(w, pair->expected), room = lesser(size, size_of(w, pair->got)), at = 0;
    while (at < room && !evaluate(w, byte_differs(w->machine, pair, at)))
        at++;
    if (at == size)
        return;
    bool undoes = w->plan->arrangement != SIDE_BY_SIDE;
    write_text(&w->out, w->out.length ? "; " : "");
    write_format(&w->out, "byte %" PRIu64 " of ", at);
    write_text(&w->out, pair->name);
    write_text(&w->out, undoes ? " is not restored: " : " differs: ");
    write_first_output(w, at, pair);
    write_text(&w->out, undoes ? ", and " : ", but ");
    write_function(w, true);
    write_text(&w->out, undoes ? " turns that into " : " leaves ");
    write_row(w, pair->got, at, room);
}

static wording start_wording(const check *self, const model *witness, char *text, size_t capacity)
{
    const agreement *a = (const agreement *)self;
    return (wording){a, a->machine, a->operands->plan, witness, writer_to_buffer(text, capacity)};
}

static void describe_mismatch(const check *self, const model *witness, char *text, size_t capacity)
{
    wording w = start_wording(self, witness, text, capacity);
    const agreement *a = w.agreement;
    if (evaluate(&w, a->results_differ)) {
        bool undoes = w.plan->arrangement != SIDE_BY_SIDE;
        write_return(&w, false);
        write_text(&w.out, undoes ? ", and then " : ", but ");
        write_return(&w, true);
        if (undoes) {
            write_text(&w.out, " instead of ");
            write_number(&w, plan_second_result(w.plan), a->expected);
        }
        if (is_float_type(plan_second_result(w.plan)) &&
            numbers_agree(
                (tolerance){.by_value = true, .width = bits_of(plan_second_result(w.plan))},
                evaluate(&w, a->expected), evaluate(&w, a->got)))
            write_text(&w.out, "; the signature can allow that with \":values\"");
    }
    for (size_t i = 0; i < a->pair_count; i++)
        write_difference(&w, &a->pairs[i]);
}

static void describe_length(const check *self, const model *witness, char *text, size_t capacity)
{
    wording w = start_wording(self, witness, text, capacity);
    size_t sink = w.plan->sink;
    write_return(&w, false);
    write_format(&w.out, ", which is no length for the %" PRIu64 "-byte buffer ",
                 size_of(&w, w.agreement->operands->buffers[sink].saved));
    write_text(&w.out, w.plan->prototype.formals[sink].name);
}

static void run_check(agreement *a, term fails, sx_function blamed, const char *subject)
{
    machine *m = a->machine;
    a->check.fails = fails;
    a->check.kind = FAULT_MISMATCH;
    a->check.message = subject;
    isolation_blame(m, blamed);
    if (path_alive(m->path))
        path_check(m->path, &a->check);
    isolation_blame(m, NULL);
    machine_assume(m, constant(path_alive(m->path)));
}

void check_returned_length(machine *m, const operands *o)
{
    agreement a = {.check.describe = describe_length, .machine = m, .operands = o};
    term room = object_size(m, o->buffers[o->plan->sink].saved);
    run_check(&a, term_ult(m->pool, room, operands_number(m, o, FIRST_RESULT)),
              o->plan->request.first, "length");
}

static term buffers_differ(machine *m, const buffer_pair *pair)
{
    term_pool *pool = m->pool;
    term size = object_size(m, pair->expected);
    term differ = term_ult(pool, object_size(m, pair->got), size);
    uint64_t most = lesser(pair->most, machine_range(m, value_of(pool, size)).most);
    for (uint64_t at = 0; at < most; at++) {
        term unequal = byte_differs(m, pair, at);
        differ = term_or(pool, differ,
                         term_and(pool, unequal, term_ult(pool, term_const(pool, 64, at), size)));
    }
    return differ;
}

static void pair_buffers(agreement *a)
{
    const plan *p = a->operands->plan;
    for (size_t i = 0; i < p->prototype.count; i++) {
        if (!is_written(&p->prototype.formals[i]))
            continue;
        size_t from = p->arrangement == UNDO_OUTPUT ? p->source : i;
        const buffer_objects *b = &a->operands->buffers[from];
        a->pairs[a->pair_count++] =
            (buffer_pair){.name = p->prototype.formals[from].name,
                          .expected = p->arrangement == SIDE_BY_SIDE ? b->saved : b->original,
                          .got = a->operands->buffers[i].second,
                          .most = p->prototype.formals[from].most,
                          .tolerance = p->prototype.formals[i].tolerance};
    }
}

void check_agreement(machine *m, const operands *o, term second_result)
{
    const plan *p = o->plan;
    agreement a = {.check.describe = describe_mismatch, .machine = m, .operands = o};
    a.expected = a.got = second_result;
    if (plan_compares_results(p))
        a.expected = operands_number(m, o,
                                     p->arrangement == SIDE_BY_SIDE  ? FIRST_RESULT
                                     : p->arrangement == UNDO_RESULT ? 0
                                                                     : p->length);
    else if (p->prototype.result != SX_VOID)
        note_not_compared(m->path, "what is returned");

    term fails = a.results_differ = numbers_differ(m->pool, plan_tolerance(p), a.expected, a.got);
    pair_buffers(&a);
    for (size_t i = 0; i < a.pair_count; i++)
        fails = term_or(m->pool, fails, buffers_differ(m, &a.pairs[i]));
    run_check(&a, fails, p->request.second, "outcome");
}
