#include "path/inputs.h"

#include "expr/variable_run.h"
#include "memory/interval.h"
#include "path/abstraction.h"
#include "path/access.h"
#include "path/decide.h"
#include "path/input_record.h"
#include "path/question.h"
#include "path/seed.h"
#include "path/subspace.h"
#include "support/hash.h"
#include "support/size_limits.h"

#define MOST_VARIABLES (UINT32_C(1) << 30)

static uint32_t new_variables(path *p, uint32_t count)
{
    if (p->now.variables > MOST_VARIABLES) {
        path_give_up(p, "a path used more than 2^30 symbolic bytes");
        return 0;
    }
    p->now.variables += count;
    return p->now.variables - count;
}

static term join_variables(term_pool *pool, uint32_t first, unsigned count, bool big_endian,
                           bool uninitialized)
{
    term joined = TERM_NONE;
    for (unsigned i = 0; i < count; i++) {
        term byte = term_variable(pool, first + (big_endian ? count - 1 - i : i), uninitialized);
        joined = i ? term_concat(pool, byte, joined) : byte;
    }
    return joined;
}

term input_number(term_pool *pool, const input_record *record)
{
    const number_type *type = number_type_of(record->type);
    return join_variables(pool, record->first_variable, type->bytes, type->big_endian, false);
}

static void set_number(path *p, model **m, uint32_t first, unsigned count, bool big_endian,
                       uint64_t number)
{
    for (unsigned i = 0; i < count; i++, number >>= 8) {
        uint32_t variable = first + (big_endian ? count - 1 - i : i);
        if (model_get(*m, variable) != (uint8_t)number)
            model_set(path_pool(p), m, variable, (uint8_t)number);
    }
}

static uint64_t dealt_size(const input_record *record, dealt_bytes dealt)
{
    return dealt.size < record->least ? record->least : dealt.size;
}

/* Gives an input's variables the values that were dealt to it. */
static void sow(path *p, model **m, const input_record *record, dealt_bytes dealt)
{
    set_number(p, m, record->first_size_variable, record->size_variables, false,
               dealt_size(record, dealt) - record->least);
    if (record->bytes == BYTES_VARIABLES && dealt.size)
        model_extend(path_pool(p), m, record->first_variable, dealt.bytes, dealt.size);
}

static void sow_late_byte(path *p, model **m, const seed *s, const late_run *run, uint32_t index)
{
    dealt_bytes dealt = s->dealt.items[run->input];
    uint64_t offset = late_offset_in(path_pool(p), run, index, *m);
    if (offset < dealt.size)
        model_extend(path_pool(p), m, run->first_variable + index, &dealt.bytes[offset], 1);
}

static bool deal(path *p, const input_record *record)
{
    error_record misfit;
    heap *h = &p->shared->heap;
    bool fits = seed_deal(h, p->seed, record->name, record->least, record->most, &misfit);
    if (!fits && p->replay)
        p->alive = false;
    else if (!fits && p->drive == DRIVE_CONCRETE && !input_is_loose(p->seed->input))
        path_fail(p, misfit.status, "%s", misfit.message);
    return path_alive(p);
}

/* A traced input needs variables only for the seed's bytes, since the path reads no others. */
static uint64_t capacity_of(const path *p, const input_record *record)
{
    return p->trace ? dealt_size(record, vector_last(&p->seed->dealt)) : record->most;
}

static void make_variables(path *p, input_record *record)
{
    term_pool *pool = path_pool(p);
    record->size = term_const(pool, 64, record->least);
    for (uint64_t span = record->most - record->least; span; span >>= 8)
        record->size_variables++;
    if (record->size_variables) {
        record->first_size_variable = new_variables(p, record->size_variables);
        term extra =
            join_variables(pool, record->first_size_variable, record->size_variables, false, false);
        record->size = term_add(pool, term_zext(pool, extra, 64), record->size);
    }
    record->bytes = record->most <= LARGEST_EAGER_INPUT || p->trace ? BYTES_VARIABLES : BYTES_LATE;
    p->now.has_large_input |= record->bytes == BYTES_LATE;
    uint64_t shortest_late = p->abstract.of ? p->abstract.of->shortest_late_input : 0;
    if (shortest_late && record->most >= shortest_late)
        record->bytes = BYTES_LATE;
    if (record->bytes == BYTES_VARIABLES)
        record->first_variable = new_variables(p, (uint32_t)capacity_of(p, record));
}

static void limit_size(path *p, const input_record *record)
{
    term_pool *pool = path_pool(p);
    unsigned count = record->size_variables;
    term extra = join_variables(pool, record->first_size_variable, count, false, false);
    path_assume(p,
                term_ule(pool, extra, term_const(pool, 8 * count, record->most - record->least)));
}

/* Returns NULL if the path is dead. */
static input_record *add_input(path *p, const char *name, sx_type type, uint64_t least,
                               uint64_t most)
{
    heap *h = &p->shared->heap;
    input_record record = {.type = type, .least = least, .most = most};
    record.name = name_intern(h, &p->shared->names, name);
    if (least > LARGEST_INPUT)
        path_give_up(p, "an input is above the limit of 1 GiB");
    if (!path_alive(p) || (p->seed && !deal(p, &record)))
        return NULL;
    p->now.fingerprint =
        hash_join(hash_join(p->now.fingerprint + type, hash_string(name) + least), most);

    if (p->seed && p->drive == DRIVE_CONCRETE) {
        uint64_t size = dealt_size(&record, vector_last(&p->seed->dealt));
        record.size = term_const(path_pool(p), 64, size);
    } else {
        make_variables(p, &record);
        if (p->seed)
            sow(p, &p->model, &record, vector_last(&p->seed->dealt));
        if (record.size_variables)
            limit_size(p, &record);
    }
    input_record *added = chain_push(h, &p->now.inputs, &record, sizeof record);
    return path_alive(p) ? added : NULL;
}

term path_symbol(path *p, const char *name, sx_type type)
{
    return path_symbol_between(p, name, type, 0, low_mask(8 * number_type_of(type)->bytes));
}

term path_symbol_between(path *p, const char *name, sx_type type, uint64_t least, uint64_t most)
{
    term_pool *pool = path_pool(p);
    const number_type *layout = number_type_of(type);
    unsigned width = 8 * layout->bytes;
    const input_record *record = add_input(p, name, type, layout->bytes, layout->bytes);
    if (!record)
        return term_const(pool, width, 0);

    uint64_t start =
        p->seed ? dealt_number(vector_last(&p->seed->dealt), layout, least, most) : least;
    if (seed_is_guess(p->seed))
        seed_correct_number(pool->heap, p->seed, layout, start);
    if (p->drive == DRIVE_CONCRETE)
        return term_const(pool, width, start);

    term number = input_number(pool, record);
    if (least > 0 || most < low_mask(width)) {
        if (!trail_following(&p->trail))
            set_number(p, &p->model, record->first_variable, layout->bytes, layout->big_endian,
                       start);
        path_assume(p, term_and(pool, term_ule(pool, term_const(pool, width, least), number),
                                term_ule(pool, number, term_const(pool, width, most))));
    }
    subspace_apply(p);
    return number;
}

static tagged input_object(path *p, const input_record *record)
{
    static const backing backings[] = {[BYTES_CONSTANT] = BACKING_ZEROS,
                                       [BYTES_VARIABLES] = BACKING_VARIABLES,
                                       [BYTES_LATE] = BACKING_ON_DEMAND};
    if (!record)
        return path_null_pointer(p);
    tagged pointer = path_allocate(p, (object_info){.name = record->name,
                                                    .size = record->size,
                                                    .capacity = capacity_of(p, record),
                                                    .storage = STORAGE_INPUT,
                                                    .backing = backings[record->bytes],
                                                    .first_variable = record->first_variable,
                                                    .origin = record->link.count - 1});
    if (record->bytes == BYTES_CONSTANT && path_alive(p)) {
        dealt_bytes dealt = vector_last(&p->seed->dealt);
        path_initialize_newest(p, dealt.bytes, dealt.size);
    }
    subspace_apply(p);
    return pointer;
}

tagged path_input_object(path *p, const char *name, uint64_t least, uint64_t most)
{
    return input_object(p, add_input(p, name, SX_VOID, least, most));
}

tagged path_input_object_of_size(path *p, const char *name, term size, uint64_t most)
{
    if (term_is_const(path_pool(p), size))
        most = term_value(path_pool(p), size);
    input_record *record = add_input(p, name, SX_VOID, most > LARGEST_INPUT ? 0 : most, most);
    if (record)
        record->size = size;
    return input_object(p, record);
}

void path_make_symbolic(path *p, const char *name, tagged at, uint64_t size)
{
    tagged source = path_input_object(p, name, size, size);
    path_copy(p, at, source, term_const(path_pool(p), 64, size));
}

term path_uninitialized(path *p, unsigned bits)
{
    return term_variable_run(path_pool(p), new_variables(p, bits / 8), bits / 8, true);
}

term path_arbitrary(path *p, unsigned bits)
{
    return join_variables(path_pool(p), new_variables(p, bits / 8), bits / 8, false, false);
}

tagged path_arbitrary_object(path *p, term size)
{
    return path_allocate(p, (object_info){.name = "of arbitrary bytes",
                                          .size = size,
                                          .storage = STORAGE_ARBITRARY,
                                          .backing = BACKING_ON_DEMAND});
}

term path_filler(path *p)
{
    if (!p->now.filler)
        p->now.filler = new_variables(p, 1) + 1;
    return term_variable(path_pool(p), p->now.filler - 1, false);
}

/* The newest run takes the byte in if it can, and if no other path or checkpoint has that run. */
static void add_late_byte(path *p, late_run byte)
{
    late_run *last = (late_run *)p->now.late_bytes;
    if (last && last->link.references == 1 && last->input == byte.input && !last->offset &&
        !byte.offset && last->first_offset + last->count == byte.first_offset &&
        last->first_variable + last->count == byte.first_variable) {
        last->count++;
        last->last_number++;
    } else {
        chain_push(&p->shared->heap, &p->now.late_bytes, &byte, sizeof byte);
    }
}

term path_fresh_byte(void *user, object_id object, term offset, uint64_t constant)
{
    path *p = user;
    const object_info *info = memory_object(&p->now.memory, object);
    if (info && info->storage == STORAGE_ARBITRARY)
        return path_arbitrary(p, 8);
    if (!info || info->storage != STORAGE_INPUT)
        return path_uninitialized(p, 8);
    late_run byte = {.input = (uint32_t)info->origin,
                     .first_variable = new_variables(p, 1),
                     .count = 1,
                     .last_number = (uint32_t)late_byte_count(p->now.late_bytes) + 1,
                     .offset = offset,
                     .first_offset = (uint32_t)lesser(constant, LARGEST_INPUT)};
    add_late_byte(p, byte);
    if (p->seed && path_alive(p))
        sow_late_byte(p, &p->model, p->seed, &byte, 0);
    return term_variable(path_pool(p), byte.first_variable, false);
}

/* The model in which the inputs that the path has so far hold the seed's values. */
static model *sow_earlier_inputs(path *p, seed *s)
{
    heap *h = &p->shared->heap;
    model *m = NULL;
    chain_items items = {0};
    error_record padded;
    chain_list(h, p->now.inputs, &items);
    for (size_t i = 0; i < items.count; i++) {
        const input_record *record = items.items[i];
        seed_deal(h, s, record->name, record->least, record->most, &padded);
        if (!h->exhausted)
            sow(p, &m, record, s->dealt.items[i]);
    }
    chain_list(h, p->now.late_bytes, &items);
    for (size_t i = 0; i < items.count; i++) {
        const late_run *run = items.items[i];
        for (uint32_t index = 0; index < run->count && !h->exhausted; index++)
            sow_late_byte(p, &m, s, run, index);
    }
    vector_free(h, &items);
    return m;
}

bool path_follow(path *p, const sx_input *input, drive how)
{
    heap *h = &p->shared->heap;
    seed *s = seed_new(h, input);
    if (!s)
        return false;
    model *m = sow_earlier_inputs(p, s);
    const constraints *unmet = p->constraints;
    while (unmet && term_evaluate(path_pool(p), unmet->condition, m))
        unmet = unmet->earlier;
    if (unmet || h->exhausted) {
        model_release(path_pool(p), m);
        seed_free(h, s);
        return false;
    }
    path_adopt_model(p, m);
    seed_free(h, p->seed);
    p->seed = s;
    p->drive = how;
    return true;
}

void path_fix_world_for_data(path *p)
{
    /* A guess stands for a path of the search, whose test case has every value that it took. */
    if (p->seed && !seed_is_guess(p->seed))
        p->seed->is_only_data = input_part_count(p->seed->input) <= 1;
}
