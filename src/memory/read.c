/* A read goes down through cells and layers, and collects an arm for each that may supply the
 * value, until one surely does. It works on the whole value until something may supply only part,
 * and from there on each byte. Chains of copies can be of any length, so the stack is explicit, and
 * can meet again, so what is read from each copy downwards is remembered.
 *
 * Each copy by a symbolic distance doubles the offsets that are tried below it. Where that would
 * outnumber the bytes in a source, they are read once each into a table to select from. */
#include "memory/read.h"

#include "expr/lookup.h"
#include "expr/variable_run.h"
#include "memory/demand.h"
#include "memory/pile.h"
#include "memory/select.h"
#include "memory/tagged.h"
#include "support/hash.h"
#include "support/map.h"

enum { LEAST_TABLED_BRANCHING = 4, MOST_TABLE_BITS = 16 };

typedef enum {
    STEP_CELLS,
    STEP_LAYER,
    STEP_BYTES,
    STEP_TABLE,
    /* These go on with the result of a job that they waited for. */
    STEP_GOT_BYTE,
    STEP_GOT_ENTRY,
    STEP_GOT_SOURCE,
    STEP_GOT_REST,
    STEP_GOT_BELOW_PILE,
} step;

typedef struct {
    step step;
    object_id object;
    contents rest; /* borrowed: what is still to be gone through */
    split_offset at;
    unsigned bytes;
    bool certain;
    bool ignores_logs; /* since what lies below has a tag */
    const layer *copy; /* the job started at this copy, and its result is remembered */
    size_t first_arm;
    term copied; /* the condition for the source that is awaited */
    unsigned gathered_bytes;
    tagged gathered;
    size_t table;
    uint64_t entry; /* the offset up to which the table has been filled */
} job;

typedef struct {
    const layer *copy;
    split_offset at;
    unsigned bytes;
    tagged value;
} remembered;

typedef struct {
    memory *m;
    const memory_host *host;
    term_pool *pool;
    job job;
    VECTOR(job) waiting;
    VECTOR(arm) arms;
    VECTOR(remembered) results;
    map result_index;
    VECTOR(trie) tables;
    map table_of_copy;  /* counts from 1 */
    unsigned branching; /* the most of any copy met */
    tagged result;      /* of the job that ended last */
    bool done;
} reader;

static void give_up(reader *r)
{
    r->result = (tagged){TERM_NONE, TERM_NONE};
    r->done = true;
}

static uint64_t result_key(const layer *copy, const job *j)
{
    uint64_t key = hash_join((uintptr_t)copy, (uint64_t)j->at.base << 8 | j->bytes);
    return hash_join(key, j->at.shift);
}

static const remembered *recall(const reader *r, const layer *copy, const job *j)
{
    const uint64_t *index = map_find(&r->result_index, result_key(copy, j));
    if (!index || *index >= r->results.count)
        return NULL;
    const remembered *known = &r->results.items[*index];
    bool same = known->copy == copy && known->at.base == j->at.base &&
                known->at.shift == j->at.shift && known->bytes == j->bytes;
    return same ? known : NULL;
}

static bool remember(reader *r, tagged value)
{
    const job *j = &r->job;
    return map_set(r->pool->heap, &r->result_index, result_key(j->copy, j), r->results.count) &&
           vector_push(r->pool->heap, &r->results, (remembered){j->copy, j->at, j->bytes, value});
}

/* Ends the job, with `value` for the inputs that no arm has taken. */
static void finish(reader *r, tagged value)
{
    while (r->arms.count > r->job.first_arm) {
        arm a = vector_pop(&r->arms);
        value = tagged_ite(r->pool, a.condition, a.value, value);
    }
    r->result = value;
    if (!value.value || (r->job.copy && !remember(r, value)))
        give_up(r);
    else if (r->waiting.count)
        r->job = vector_pop(&r->waiting);
    else
        r->done = true;
}

/* Returns whether the job goes on. */
static bool offer(reader *r, term condition, tagged value)
{
    if (condition == TERM_FALSE)
        return true;
    if (condition == TERM_TRUE)
        finish(r, value);
    else if (vector_push(r->pool->heap, &r->arms, (arm){condition, value}))
        return true;
    else
        give_up(r);
    return false;
}

/* Suspends the job, to go on at `then`. The new job is like it until the caller changes it. */
static job *wait_for(reader *r, step then)
{
    r->job.step = then;
    if (!vector_push(r->pool->heap, &r->waiting, r->job))
        give_up(r);
    r->job.step = STEP_CELLS;
    r->job.copy = NULL;
    r->job.first_arm = r->arms.count;
    return &r->job;
}

static void split_into_bytes(job *j)
{
    j->step = STEP_BYTES;
    j->gathered_bytes = 0;
}

static void read_next_byte(reader *r)
{
    job *byte = wait_for(r, STEP_GOT_BYTE);
    byte->at = offset_after(byte->at, byte->gathered_bytes);
    byte->bytes = 1;
}

static void gather_byte(reader *r)
{
    job *j = &r->job;
    j->gathered = tagged_append(r->pool, j->gathered, j->gathered_bytes++, r->result);
    if (j->gathered_bytes == j->bytes)
        finish(r, j->gathered);
    else
        j->step = STEP_BYTES;
}

static void read_cells(reader *r)
{
    job *j = &r->job;
    arm found;
    if (!select_cells(r->pool, &j->rest.cells, j->rest.valid, &j->at, j->bytes, &found)) {
        split_into_bytes(j);
    } else if (offer(r, found.condition, found.value)) {
        j->rest.cells = (trie){0};
        j->step = STEP_LAYER;
    }
}

static void pass_layer(job *j)
{
    j->rest = j->rest.below->before;
    j->step = STEP_CELLS;
}

static bool is_variable_run(const term_pool *pool, const term *bytes, unsigned count)
{
    const term_node *first = term_at(pool, bytes[0]);
    for (unsigned i = 0; i < count; i++) {
        const term_node *node = term_at(pool, bytes[i]);
        if (node->op != OP_VARIABLE || node->variable != first->variable + i ||
            node->uninitialized != first->uninitialized)
            return false;
    }
    return true;
}

static tagged unwritten(reader *r, uint32_t generation)
{
    const job *j = &r->job;
    const object_info *info = memory_object(r->m, j->object);
    if (info->backing != BACKING_ON_DEMAND && generation == 0)
        return (tagged){select_backing(r->host, info, &j->at, j->bytes), TERM_NONE};
    term bytes[TERM_MAX_BITS / 8] = {TERM_NONE};
    for (unsigned i = 0; i < j->bytes; i++) {
        split_offset at = offset_after(j->at, i);
        bytes[i] = demand_byte(r->m, r->host, j->object, generation, &at, j->certain);
    }
    term_node first = *term_at(r->pool, bytes[0]);
    if (is_variable_run(r->pool, bytes, j->bytes))
        return (tagged){term_variable_run(r->pool, first.variable, j->bytes, first.uninitialized),
                        TERM_NONE};
    tagged value = {TERM_NONE, TERM_NONE};
    for (unsigned i = 0; i < j->bytes; i++)
        value = tagged_append(r->pool, value, i, (tagged){bytes[i], TERM_NONE});
    return value;
}

static bool may_straddle(const term_pool *pool, const job *j, const layer *l, uint64_t size)
{
    for (uint64_t outside = 1; outside < j->bytes; outside++)
        if (offsets_may_meet(pool, &j->at, &l->at, -outside) ||
            offsets_may_meet(pool, &j->at, &l->at, size - outside))
            return true;
    return false;
}

static void read_write(reader *r, const layer *l)
{
    job *j = &r->job;
    unsigned size = term_width(r->pool, l->value.value) / 8;
    if (may_straddle(r->pool, j, l, size)) {
        split_into_bytes(j);
        return;
    }
    for (unsigned skipped = 0; skipped + j->bytes <= size; skipped++) {
        term here = offsets_meet(r->pool, &j->at, &l->at, skipped);
        if (here == TERM_FALSE)
            continue;
        term part = term_extract(r->pool, l->value.value, 8 * skipped, 8 * j->bytes);
        if (!offer(r, term_and(r->pool, l->guard, here), (tagged){part, l->value.tag}))
            return;
    }
    pass_layer(j);
}

static void read_below_pile(reader *r, const layer *l)
{
    wait_for(r, STEP_GOT_BELOW_PILE)->rest = l->pile_bottom->before;
}

static void look_up_in_pile(reader *r)
{
    job *j = &r->job;
    const layer *l = j->rest.below;
    if (r->result.tag) {
        j->ignores_logs = true;
        j->step = STEP_LAYER;
        return;
    }
    term position = pile_position(r->pool, l, &j->at);
    finish(r, (tagged){term_lookup(r->pool, l->log, position, r->result.value), TERM_NONE});
}

/* How far the read may be into a layer of some length, if it is in it at all. */
static interval distances(const term_pool *pool, const job *j, const layer *l)
{
    interval read = j->at.range, start = l->at.range;
    if (read.most < start.least)
        return NO_OFFSET;
    interval apart = {read.least - lesser(read.least, start.most), read.most - start.least};
    return interval_meet(apart, (interval){0, term_range(pool, l->size).most - 1});
}

/* Gives the condition that the layer supplies the read, unless it may supply only part. */
static bool covers(term_pool *pool, const job *j, const layer *l, term *condition)
{
    uint64_t least = term_range(pool, l->size).least;
    interval apart = {j->at.range.least - l->at.range.most, j->at.range.most - l->at.range.least};
    bool after_start = j->at.range.least >= l->at.range.most;
    if (j->at.base == l->at.base) {
        apart.least = apart.most = j->at.shift - l->at.shift;
        after_start = true;
    }
    if (after_start && least >= j->bytes && apart.most <= least - j->bytes) {
        *condition = l->guard;
        return true;
    }
    if (j->bytes > 1 &&
        (!term_is_const(pool, l->size) || may_straddle(pool, j, l, term_value(pool, l->size))))
        return false;
    split_offset origin = offset_at(0);
    split_offset into = offset_moved(pool, &j->at, &l->at, &origin, EVERY_OFFSET);
    *condition = term_and(pool, l->guard, term_ult(pool, offset_term(pool, &into), l->size));
    return true;
}

static tagged filled(reader *r, const layer *l)
{
    tagged value = l->value;
    for (unsigned i = 1; i < r->job.bytes; i++)
        value = tagged_append(r->pool, value, i, l->value);
    return value;
}

static bool wants_table(const reader *r, const split_offset *from)
{
    return from->base && r->branching >= LEAST_TABLED_BRANCHING &&
           from->range.most - from->range.least <=
               low_mask((unsigned)lesser(r->branching + 1, MOST_TABLE_BITS));
}

static void start_table(reader *r, const layer *copy)
{
    heap *h = r->pool->heap;
    uint64_t *number = map_insert(h, &r->table_of_copy, (uintptr_t)copy);
    if (number && !*number && vector_push(h, &r->tables, (trie){0}))
        *number = r->tables.count;
    if (!number || !*number) {
        give_up(r);
        return;
    }
    r->job.step = STEP_TABLE;
    r->job.table = *number - 1;
    r->job.entry = r->job.at.range.least;
}

static void read_table(reader *r)
{
    job *j = &r->job;
    const trie *table = &r->tables.items[j->table];
    uint64_t last = interval_touched(j->at.range, j->bytes).most;
    while (j->entry <= last && cells_all_present(table, j->entry, 1))
        j->entry++;
    if (j->entry <= last) {
        job *entry = wait_for(r, STEP_GOT_ENTRY);
        entry->at = offset_at(entry->entry);
        entry->bytes = 1;
        return;
    }
    arm found;
    select_cells(r->pool, table, EVERY_OFFSET, &j->at, j->bytes, &found);
    if (found.condition == TERM_FALSE)
        found.value = (tagged){term_const(r->pool, 8 * j->bytes, 0), TERM_NONE};
    finish(r, found.value);
}

static void take_entry(reader *r)
{
    r->job.step = STEP_TABLE;
    if (!cells_store(r->pool, &r->tables.items[r->job.table], r->job.entry, UINT64_MAX, r->result))
        give_up(r);
}

static void read_source(reader *r, const layer *l, term condition)
{
    job *j = &r->job;
    interval into = distances(r->pool, j, l), valid = l->source.valid;
    if (interval_empty(into) || valid.most - valid.least < j->bytes - 1) {
        pass_layer(j);
        return;
    }
    interval range = {capped_sum(l->from.range.least, into.least),
                      lesser(capped_sum(l->from.range.most, into.most), valid.most - j->bytes + 1)};
    split_offset from = offset_moved(r->pool, &j->at, &l->at, &l->from, range);
    if (interval_empty(from.range)) {
        pass_layer(j);
        return;
    }
    j->copied = condition;
    job *source = wait_for(r, STEP_GOT_SOURCE);
    source->object = l->source_object;
    source->rest = l->source;
    source->at = from;
    source->certain = false;
    r->branching = (unsigned)greater(r->branching, l->branching);
    if (wants_table(r, &from))
        start_table(r, l);
}

/* Leaves the rest of the read to a job that starts at the copy, or to that job's result. */
static void read_from_copy_down(reader *r, const layer *l)
{
    const remembered *known = recall(r, l, &r->job);
    if (known && interval_holds(known->at.range, r->job.at.range)) {
        finish(r, known->value);
        return;
    }
    job *rest = wait_for(r, STEP_GOT_REST);
    rest->copy = l;
    if (known)
        rest->at.range = interval_hull(rest->at.range, known->at.range);
}

static void read_layer(reader *r)
{
    job *j = &r->job;
    const layer *l = layer_first_over(j->rest.below, interval_touched(j->at.range, j->bytes));
    j->rest.below = (layer *)l;
    term condition;
    if (!l)
        finish(r, unwritten(r, 0));
    else if (l->log && !j->ignores_logs && pile_holds(r->pool, l, &j->at, j->bytes))
        read_below_pile(r, l);
    else if (l->kind == LAYER_WRITE)
        read_write(r, l);
    else if (l->kind == LAYER_COPY && l != j->copy)
        read_from_copy_down(r, l);
    else if (!covers(r->pool, j, l, &condition))
        split_into_bytes(j);
    else if (condition != TERM_FALSE && l->kind == LAYER_COPY)
        read_source(r, l, condition);
    else if (condition == TERM_FALSE ||
             offer(r, condition,
                   l->kind == LAYER_FILL ? filled(r, l) : unwritten(r, l->generation)))
        pass_layer(j);
}

static void take_source(reader *r)
{
    if (offer(r, r->job.copied, r->result))
        pass_layer(&r->job);
}

static void take_rest(reader *r) { finish(r, r->result); }

static void (*const steps[])(reader *r) = {
    [STEP_TABLE] = read_table,
    [STEP_GOT_ENTRY] = take_entry,
    [STEP_CELLS] = read_cells,
    [STEP_LAYER] = read_layer,
    [STEP_BYTES] = read_next_byte,
    [STEP_GOT_BYTE] = gather_byte,
    [STEP_GOT_SOURCE] = take_source,
    [STEP_GOT_REST] = take_rest,
    [STEP_GOT_BELOW_PILE] = look_up_in_pile,
};

static void reader_free(reader *r)
{
    heap *h = r->pool->heap;
    vector_free(h, &r->waiting);
    vector_free(h, &r->arms);
    vector_free(h, &r->results);
    map_free(h, &r->result_index);
    while (r->tables.count)
        trie_release(h, &vector_pop(&r->tables), &page_leaves);
    vector_free(h, &r->tables);
    map_free(h, &r->table_of_copy);
}

tagged object_read(memory *m, const memory_host *host, object_id id, split_offset at,
                   unsigned bytes, bool certain)
{
    const contents *c = &object_find(m, id)->contents;
    tagged value = {TERM_NONE, TERM_NONE};
    if (!at.base && cells_load(host->pool, &c->cells, at.shift, bytes, &value))
        return value;
    uint64_t present;
    if (!at.base && cells_first(&c->cells, interval_of_bytes(at.shift, bytes), &present)) {
        for (unsigned i = 0; i < bytes; i++)
            value = tagged_append(host->pool, value, i,
                                  object_read(m, host, id, offset_after(at, i), 1, certain));
        return value;
    }

    reader r = {.m = m, .host = host, .pool = host->pool};
    r.job = (job){.object = id, .rest = *c, .at = at, .bytes = bytes, .certain = certain};
    r.job.step = at.base ? STEP_CELLS : STEP_LAYER;
    while (!r.done)
        steps[r.job.step](&r);
    reader_free(&r);
    return r.result;
}
