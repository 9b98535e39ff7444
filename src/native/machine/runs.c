#include "native/machine/runs.h"

#include "memory/access.h"
#include "native/executor/snapshot.h"
#include "native/executor/space.h"
#include "native/machine/extent.h"
#include "path/access.h"
#include "path/input_record.h"
#include "path/inputs.h"

/* The newest facts are kept. The filler must have a value left, whatever they avoid. */
enum { MOST_FACTS = 255 / MOST_AVOIDED };

/* Stating a fact on two sides may read new bytes, to which other facts apply. */
enum { MOST_ROUNDS = 3 };

enum { STEPS_OF_A_STATEMENT = 256 };

/* Only words, as the path's notes hold it. */
typedef struct {
    value copies[2]; /* 0 for no second side */
    value from, to;
    value avoided_count, avoided[MOST_AVOIDED];
    value source_count, inputs[MOST_SOURCES], shifts[MOST_SOURCES];
} fact;

enum { FACT_WORDS = sizeof(fact) / sizeof(value) };
enum { FACTS_MADE, BYTES_SEEN, FIRST_FACT };

static value note_at(machine *m, size_t word)
{
    value all =
        machine_notes(m, "runs", (uint64_t)(FIRST_FACT + MOST_FACTS * FACT_WORDS) * WORD_BYTES);
    return constant(all.bits + word * WORD_BYTES);
}

static uint64_t load_count(machine *m, size_t word)
{
    return machine_enumerate(m, machine_load(m, note_at(m, word), WORD_BYTES));
}

typedef union {
    fact fact;
    value words[FACT_WORDS];
} fact_words;

static fact load_fact(machine *m, uint64_t number)
{
    fact_words loaded;
    for (size_t i = 0; i < FACT_WORDS; i++)
        loaded.words[i] =
            machine_load(m, note_at(m, FIRST_FACT + number * FACT_WORDS + i), WORD_BYTES);
    return loaded.fact;
}

static void store_fact(machine *m, uint64_t number, fact_words stored)
{
    for (size_t i = 0; i < FACT_WORDS; i++)
        machine_store(m, note_at(m, FIRST_FACT + number * FACT_WORDS + i), WORD_BYTES,
                      stored.words[i]);
}

/* ---- Opening ---- */

/* Where the pointer leads, with the offsets that the run can have. */
static target locate_run(executor *ex, value pointer, pointer_reach found, uint64_t most)
{
    term_pool *pool = ex->machine.pool;
    stretch s = stretch_at(ex, term_value(pool, found.object));
    if (!s.object)
        return (target){0};
    const object_info *info = memory_object(executor_memory(ex), s.object);
    term offset = term_sub(pool, value_term(pool, pointer, 64), word_term(ex, s.base));
    interval starts =
        interval_meet(machine_range(&ex->machine, value_of(pool, offset)),
                      (interval){term_value(pool, found.object) - s.base, info->capacity - 1});
    return (target){TERM_TRUE, most && !interval_empty(starts) ? info->whole : NO_REGION,
                    s.object,  offset,
                    starts,    0};
}

/* Nothing marks the bytes of a constant, so a test case would match only a uniform one. A side like
 * that is still better summarised than cut off, unless a terminator in it ends the run early. */
static bool outline_side(executor *ex, const target *t, uint64_t most, bool may_be_any,
                         outline *all)
{
    outline *own = machine_scratch(&ex->machine, sizeof *own);
    *own = (outline){.landmark_count = 0};
    interval span = interval_touched(t->range, most);
    memory_outline(executor_memory(ex), ex->machine.pool, t->object, span, t->offset, own);
    memory_outline(executor_memory(ex), ex->machine.pool, t->object, span, t->offset, all);
    return !all->overflowed && (own->source_count || !own->has_backing || may_be_any);
}

static target whole_copy(executor *ex, object_id id, term guard, term index)
{
    const object_info *info = memory_object(executor_memory(ex), id);
    return (target){
        guard,
        info->whole,
        id,
        index,
        interval_meet(term_range(ex->machine.pool, index), (interval){0, info->capacity - 1}),
        0};
}

static object_id copy_side(executor *ex, target from, length n)
{
    path *p = prepare_question(ex);
    path_allocate(p, (object_info){.name = "that a function of the C library read",
                                   .size = word_term(ex, n.most),
                                   .capacity = n.most,
                                   .storage = STORAGE_STATIC,
                                   .backing = BACKING_ZEROS});
    stop_if_dead(ex);
    object_id id = memory_object_count(&p->now.memory);
    target to = whole_copy(ex, id, TERM_TRUE, word_term(ex, 0));
    memory_copy(&p->now.memory, &p->host, &(targets){&to, 1, 1}, &(targets){&from, 1, 1}, n);
    forget_pages(ex);
    return id;
}

/* Whether the result depends on unwritten bytes can be told only by reading them all. */
static bool may_open(machine *m, const value *pointers, size_t count, value limit)
{
    const path *p = m->path;
    if (!p->now.has_large_input || p->seed || p->seeks_real_fault ||
        p->shared->options.check[FAULT_UNINITIALIZED] != CHECK_OFF)
        return false;
    for (size_t i = 0; i < count; i++)
        if (!is_constant(pointers[i]) && !pointers[i].tag)
            return false;
    return machine_range(m, limit).most > LONGEST_SHORT_RUN;
}

byte_run *machine_open_run(machine *m, const value *pointers, size_t count, value limit,
                           bool is_string)
{
    executor *ex = executor_of(m);
    if (!may_open(m, pointers, count, limit))
        return NULL;
    pointer_reach found[2];
    uint64_t most = machine_range(m, limit).most;
    for (size_t i = 0; i < count; i++) {
        found[i] = machine_reach(m, pointers[i]);
        value room = value_of(m->pool, found[i].room);
        limit = value_ite(m->pool, 64, value_binary(m->pool, OP_ULT, 64, room, limit), room, limit);
        most = lesser(most, machine_range(m, machine_extent(m, pointers[i]).size).most);
    }
    if (most <= LONGEST_SHORT_RUN || most > LARGEST_ADDRESSABLE)
        return NULL;
    byte_run *r = machine_scratch(m, sizeof *r);
    *r = (byte_run){.count = count, .size = limit};
    target sides[2];
    for (size_t i = 0; i < count; i++) {
        sides[i] = locate_run(ex, pointers[i], found[i], most);
        if (!sides[i].region ||
            !outline_side(ex, &sides[i], most, !is_string && most > LARGEST_EAGER_INPUT,
                          &r->outline))
            return NULL;
    }
    if (!r->outline.source_count)
        return NULL;
    for (size_t i = 0; i < count; i++)
        r->copies[i] = copy_side(ex, sides[i], (length){value_term(m->pool, limit, 64), most});
    path_overapproximate(m->path, "the summary of a long string or block is too weak");
    return r;
}

value run_any_index(machine *m, const byte_run *r)
{
    uint64_t most = memory_object(&m->path->now.memory, r->copies[0])->capacity;
    unsigned bits = 8;
    while (most >> bits)
        bits += 8;
    value index = value_zext(m->pool, value_of(m->pool, path_arbitrary(m->path, bits)), 64);
    machine_assume(m, value_not(m->pool, 1, value_binary(m->pool, OP_ULT, 64, r->size, index)));
    return index;
}

static term read_copy(executor *ex, object_id id, term guard, term index)
{
    target at = whole_copy(ex, id, guard, index);
    term byte =
        memory_read(executor_memory(ex), &executor_path(ex)->host, &(targets){&at, 1, 1}, 1).value;
    forget_pages(ex);
    stop_if_dead(ex);
    return byte;
}

value run_byte(machine *m, const byte_run *r, size_t side, value index)
{
    term at = value_term(m->pool, index, 64);
    term inside = term_ult(m->pool, at, value_term(m->pool, r->size, 64));
    return value_of(m->pool, read_copy(executor_of(m), r->copies[side], inside, at));
}

/* ---- Facts ---- */

static term avoids(machine *m, const fact *f, term byte)
{
    term holds = TERM_TRUE;
    for (size_t i = machine_enumerate(m, f->avoided_count); i-- > 0;) {
        value avoided = value_extract(m->pool, f->avoided[i], 0, 8);
        holds = term_and(m->pool, holds, term_ne(m->pool, byte, value_term(m->pool, avoided, 8)));
    }
    return holds;
}

static void state_at(machine *m, const fact *f, term index)
{
    executor *ex = executor_of(m);
    term_pool *pool = m->pool;
    path_take_steps(m->path, STEPS_OF_A_STATEMENT);
    stop_if_dead(ex);
    term inside = term_and(pool, term_ule(pool, value_term(pool, f->from, 64), index),
                           term_ult(pool, index, value_term(pool, f->to, 64)));
    object_id other = (object_id)machine_enumerate(m, f->copies[1]);
    /* Only a second side can bring new bytes, which are worth a query to avoid. */
    if (inside == TERM_FALSE || (other && !machine_may(m, value_of(pool, inside))))
        return;
    term byte = read_copy(ex, (object_id)machine_enumerate(m, f->copies[0]), inside, index);
    term holds = avoids(m, f, byte);
    if (other)
        holds = term_and(pool, holds, term_eq(pool, byte, read_copy(ex, other, inside, index)));
    machine_assume(m, value_of(pool, term_or(pool, term_not(pool, inside), holds)));
}

static uint64_t bytes_read(const machine *m) { return late_byte_count(m->path->now.late_bytes); }

static void state_at_byte(machine *m, const fact *f, const late_run *run, uint32_t index)
{
    term offset = run->offset ? run->offset : term_const(m->pool, 64, run->first_offset + index);
    for (size_t i = machine_enumerate(m, f->source_count); i-- > 0;)
        if (machine_enumerate(m, f->inputs[i]) == run->input)
            state_at(m, f, term_sub(m->pool, offset, value_term(m->pool, f->shifts[i], 64)));
}

/* Returns the numbers of the late bytes that this has read in turn. */
static interval state_at_bytes(machine *m, const fact *f, interval numbers, interval skipped)
{
    uint64_t before = bytes_read(m);
    for (const chain *at = m->path->now.late_bytes; late_byte_count(at) >= numbers.least;
         at = at->earlier) {
        const late_run *run = (const late_run *)at;
        uint64_t first = late_byte_count(at->earlier) + 1;
        for (uint64_t number = lesser(run->last_number, numbers.most);
             number >= greater(first, numbers.least); number--)
            if (!interval_has(skipped, number))
                state_at_byte(m, f, run, (uint32_t)(number - first));
    }
    return (interval){before + 1, bytes_read(m)};
}

/* A fact is not stated for the bytes that it read itself, in `own`. Where its sides overlap, that
 * would never end. */
static void apply_facts(machine *m, interval own[MOST_FACTS])
{
    uint64_t seen = load_count(m, BYTES_SEEN),
             count = lesser(load_count(m, FACTS_MADE), MOST_FACTS);
    for (unsigned round = 0; round < MOST_ROUNDS && seen < bytes_read(m); round++) {
        interval fresh = {seen + 1, bytes_read(m)};
        for (uint64_t i = 0; i < count; i++) {
            fact f = load_fact(m, i);
            own[i] = state_at_bytes(m, &f, fresh, own[i]);
        }
        seen = fresh.most;
    }
    machine_store(m, note_at(m, BYTES_SEEN), WORD_BYTES, constant(bytes_read(m)));
}

void apply_facts_to_new_bytes(executor *ex)
{
    if (load_count(&ex->machine, BYTES_SEEN) == bytes_read(&ex->machine))
        return;
    prepare_question(ex);
    apply_facts(&ex->machine, (interval[MOST_FACTS]){{0, 0}});
}

void run_assume(machine *m, const byte_run *r, value from, value to, const value *avoided,
                size_t avoided_count)
{
    const outline *shape = &r->outline;
    fact f = {.copies = {constant(r->copies[0]), constant(r->copies[1])},
              .from = from,
              .to = to,
              .avoided_count = constant(avoided_count),
              .source_count = constant(shape->source_count)};
    for (size_t i = 0; i < avoided_count; i++)
        f.avoided[i] = value_zext(m->pool, avoided[i], 64);
    for (size_t i = 0; i < shape->source_count; i++) {
        f.inputs[i] = constant(shape->sources[i].input);
        f.shifts[i] = value_of(m->pool, shape->sources[i].shift);
    }
    uint64_t made = load_count(m, FACTS_MADE);
    term filler = path_filler(m->path);
    if (made < MOST_FACTS)
        machine_assume(m, value_of(m->pool, avoids(m, &f, filler)));

    state_at_bytes(m, &f, (interval){1, bytes_read(m)}, NO_OFFSET);
    state_at(m, &f, value_term(m->pool, from, 64));
    for (size_t i = 0; i < shape->landmark_count; i++)
        state_at(m, &f, shape->landmarks[i]);
    store_fact(m, made % MOST_FACTS, (fact_words){f});
    machine_store(m, note_at(m, FACTS_MADE), WORD_BYTES, constant(made + 1));
    interval own[MOST_FACTS] = {{0, 0}};
    own[made % MOST_FACTS] = (interval){1, bytes_read(m)};
    apply_facts(m, own);
}
