#include "native/loops/steering.h"

#include "memory/access.h"
#include "native/executor/space.h"
#include "native/loops/arrays.h"

/* Above every variable of a path. No solver sees one, so their size costs nothing. */
#define FIRST_IGNORED (UINT32_C(3) << 29)

term ignore_location(loop_proof *proof, const loop_head *head, location at)
{
    uint32_t first = FIRST_IGNORED + (uint32_t)proof->ignored.count;
    for (unsigned i = 0; i < at.bytes; i++) {
        ignored_byte one = {.head = head->index, .at = {at.object, 1, at.offset + i}};
        if (!vector_push(proof_heap(proof), &proof->ignored, one))
            return TERM_NONE;
    }
    return join_bytes_from(proof_pool(proof), first, at.bytes, true);
}

static ignored_byte *ignored_as(const loop_proof *proof, uint64_t number)
{
    uint64_t index = number - FIRST_IGNORED;
    return index < proof->ignored.count ? &proof->ignored.items[index] : NULL;
}

/* Memory does not show where one variable ends and the next begins; the code's loads do. */
static void note_loaded_byte(loop_proof *proof, term byte, unsigned place, unsigned bytes)
{
    const term_node *node = term_at(proof_pool(proof), byte);
    ignored_byte *b = node->op == OP_VARIABLE ? ignored_as(proof, node->value) : NULL;
    if (b && b->at.offset >= place && (!b->loaded_as.bytes || bytes < b->loaded_as.bytes))
        b->loaded_as = (location){b->at.object, (uint8_t)bytes, b->at.offset - place};
}

void loops_note_load(executor *ex, const page *cells, unsigned cell, unsigned bytes)
{
    for (unsigned i = 0; i < bytes; i++)
        if (page_state(cells, cell + i) & CELL_SYMBOLIC)
            note_loaded_byte(proof_of(ex), page_value(ex->machine.pool, cells, cell + i), i, bytes);
}

void note_steering_value(loop_proof *proof, term t)
{
    term_pool *pool = proof_pool(proof);
    unsigned bytes = term_at(pool, t)->uninitialized ? term_width(pool, t) / 8 : 0;
    for (unsigned i = 0; i < bytes; i++)
        note_loaded_byte(proof, term_extract(pool, t, 8 * i, 8), i, bytes);
}

const steering_value *steering_at(const loop_head *head, object_id object, uint64_t offset)
{
    for (size_t i = 0; i < head->steering.count; i++) {
        location at = head->steering.items[i].at;
        if (at.object == object && offset - at.offset < at.bytes)
            return &head->steering.items[i];
    }
    return NULL;
}

bool steering_remove(loop_head *head, object_id object, interval bytes)
{
    size_t kept = 0, before = head->steering.count;
    for (size_t i = 0; i < before; i++) {
        location at = head->steering.items[i].at;
        if (at.object != object || !intervals_overlap(location_bytes(at), bytes))
            head->steering.items[kept++] = head->steering.items[i];
    }
    head->steering.count = kept;
    if (kept < before)
        head->measures.count = 0; /* some are over variables that are gone */
    return kept < before;
}

static bool straddles_steering(const loop_head *head, location at)
{
    const steering_value *first = steering_at(head, at.object, at.offset);
    const steering_value *last = steering_at(head, at.object, location_bytes(at).most);
    return (first && !interval_holds(location_bytes(at), location_bytes(first->at))) ||
           (last && !interval_holds(location_bytes(at), location_bytes(last->at)));
}

bool make_general(loop_proof *proof, loop_head *head, steering_value *s)
{
    if (proof->variables_used + s->at.bytes > ABSTRACTION_VARIABLES)
        return false;
    s->is_general = true;
    s->first_variable = proof->variables_used;
    for (unsigned i = 0; i < s->at.bytes; i++)
        proof->owners[proof->variables_used++] =
            (variable_owner){head->index, s->first_variable, s->at.bytes};
    return true;
}

bool steering_add(loop_proof *proof, loop_head *head, location at)
{
    steering_remove(head, at.object, location_bytes(at));
    steering_value added = {.at = at};
    if (proof->abstraction.kind == ABSTRACT_BY_INDUCTION &&
        proof->precision != TELLING_VALUES_APART && !make_general(proof, head, &added))
        return false;
    return head->steering.count < MOST_STEERING &&
           vector_push(proof_heap(proof), &head->steering, added);
}

static location whole_location(const loop_head *head, const ignored_byte *b)
{
    if (b->at.object)
        return b->loaded_as.bytes && !straddles_steering(head, b->loaded_as) ? b->loaded_as : b->at;
    location word = {NO_OBJECT, 1, b->at.offset - b->at.offset % WORD_BYTES};
    while (word.offset + word.bytes <= b->at.offset)
        word.bytes *= 2;
    return word;
}

void require_not_ignored(loop_proof *proof, path *p, term t)
{
    if (!term_at(proof_pool(proof), t)->uninitialized)
        return;
    term_unwritten_variables(proof_pool(proof), t, &proof->variables);
    for (size_t i = 0; i < proof->variables.count; i++) {
        const ignored_byte *b = ignored_as(proof, proof->variables.items[i]);
        if (!b)
            continue;
        loop_head *head = proof->heads.items[b->head];
        /* Forgetting is tried once, since that array may be in another frame. */
        uint64_t *tries = is_in_array(proof, b->at)
                              ? map_insert(proof_heap(proof), &head->left_to_arrays,
                                           location_key(b->at.object, b->at.offset))
                              : NULL;
        bool will_be_forgotten = tries && !(*tries)++;
        if (!will_be_forgotten && !steering_at(head, b->at.object, b->at.offset) &&
            !steering_add(proof, head, whole_location(head, b))) {
            proof->abstraction.must_start_over = proof->has_learned = false;
            proof_give_up(proof, p);
            return;
        }
        proof_start_over(proof, p);
    }
}

/* What was learned at one head is tried at another of its site, which may lack the object. */
static const object_info *object_of(executor *ex, location at)
{
    const object_info *info = memory_object(executor_memory(ex), at.object);
    return info && info->freed != TERM_TRUE && at.offset < info->capacity ? info : NULL;
}

static target target_of(executor *ex, location at)
{
    return (target){TERM_TRUE,
                    object_of(ex, at)->whole,
                    at.object,
                    word_term(ex, at.offset),
                    (interval){at.offset, at.offset},
                    0};
}

static unsigned bytes_inside(executor *ex, location at)
{
    return (unsigned)lesser(at.bytes, object_of(ex, at)->capacity - at.offset);
}

value location_read(executor *ex, location at)
{
    term_pool *pool = ex->machine.pool;
    if (!at.object) {
        value word = cpu_word(pool, &ex->state.cpu, (unsigned)at.offset / WORD_BYTES);
        return value_extract(pool, word, 0, 8 * at.bytes);
    }
    if (!object_of(ex, at))
        return constant(0);
    if (memory_is_arbitrary(executor_memory(ex), at.object, location_bytes(at)))
        return UNWRITTEN;
    target place = target_of(ex, at);
    tagged loaded = memory_read(executor_memory(ex), &executor_path(ex)->host,
                                &(targets){&place, 1, 1}, bytes_inside(ex, at));
    loaded.value = term_zext(pool, loaded.value, 8 * at.bytes);
    return value_of_tagged(pool, loaded);
}

void location_write(executor *ex, location at, value v)
{
    term_pool *pool = ex->machine.pool;
    if (!at.object) {
        unsigned index = (unsigned)at.offset / WORD_BYTES;
        if (at.bytes < WORD_BYTES)
            v = value_insert(pool, untagged(cpu_word(pool, &ex->state.cpu, index)), 0, 8 * at.bytes,
                             v);
        cpu_set_word(pool, &ex->state.cpu, index, v);
        return;
    }
    if (!object_of(ex, at))
        return;
    const memory_host *host = &executor_path(ex)->host;
    if (at.object == ex->state.stack)
        note_stack_write(ex, STACK_BOTTOM + at.offset);
    if (same_value(v, UNWRITTEN)) {
        if (at.object == ex->state.stack)
            note_stack_layer(ex, interval_shifted(location_bytes(at), STACK_BOTTOM));
        memory_forget(executor_memory(ex), host, at.object, at.offset, at.bytes);
        return;
    }
    target place = target_of(ex, at);
    tagged stored = value_tagged(pool, v, 8 * at.bytes);
    stored.value = term_extract(pool, stored.value, 0, 8 * bytes_inside(ex, at));
    memory_write(executor_memory(ex), host, &(targets){&place, 1, 1}, stored);
}
