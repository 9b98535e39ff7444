#include "native/machine/hot_code.h"

#include <string.h>

#include "native/machine/blocks.h"

/* Translating an instruction costs less than decoding it did, so a second run is enough. But each
 * batch changes the memory's protection twice, and the first also sets the translator up, so each
 * waits until its blocks have cost about as much. */
enum { RUNS_BEFORE_TRANSLATING = 2, STEPS_BEFORE_BATCH = 1000, STEPS_BEFORE_FIRST_BATCH = 16000 };

/* Addresses, of which only the part in use is memory. Once it is full, new blocks are interpreted.
 */
#define CODE_BYTES (32 * MEGABYTE)

static const instruction *last_of(const block *b) { return &b->instructions[b->count - 1]; }

/* The interpreter has more to do on the way to a block that may have changed, or for a jump out of
 * the user's code. */
static bool may_link(const block *from, const block *to)
{
    return to && !to->writable &&
           (from->foreign || !to->foreign || instruction_is_call(last_of(from)));
}

static void link_or_wait(engine *e, const block *from, block_exit way)
{
    generated_code *g = e->code.generated;
    const block *to = block_known_at(&e->code, way.target);
    if (to && to->head) {
        if (may_link(from, to))
            translator_link(way, to->head);
        return;
    }
    uint64_t *newest = map_insert(engine_heap(e), &g->waiting_for, way.target);
    if (newest && vector_push(engine_heap(e), &g->exits, (waiting_exit){way, from, *newest}))
        *newest = g->exits.count;
}

static void link_waiting(const generated_code *g, const block *to)
{
    const uint64_t *newest = map_find(&g->waiting_for, to->address);
    for (uint64_t next = newest ? *newest : 0; next; next = g->exits.items[next - 1].earlier) {
        const waiting_exit *waiting = &g->exits.items[next - 1];
        if (may_link(waiting->from, to))
            translator_link(waiting->way, to->head);
    }
}

/* Returns false if that fails. `next` is the block that is translated after it, or NULL. */
static bool translate(engine *e, block *b, const block *next, bool *falls_through)
{
    generated_code *g = e->code.generated;
    const block *called =
        is_direct_call(last_of(b)) ? block_known_at(&e->code, last_of(b)->immediate) : NULL;
    block_translation made = {
        .block = b,
        .instructions = b->instructions,
        .count = b->count,
        .address = b->address,
        .permission = b->listing ? (int32_t)(offsetof(executor, listed) + b->listing) : 0,
        .plain_addresses = !e->has_shadow && !b->checked,
        .links_call = may_link(b, called),
        .call_leaves = called && called->foreign && !b->foreign,
        .is_foreign = b->foreign,
        .follows_last = *falls_through,
        .entries = heap_alloc(engine_heap(e), b->count * sizeof *made.entries)};
    b->entries = made.entries;
    if (!made.entries || !translate_block(g->translator, &made))
        return false;
    b->head = made.head;
    b->body = made.entries[0].code;
    link_waiting(g, b);
    block_exit onward = made.exits[1];
    *falls_through = onward.site && may_link(b, next) && onward.target == next->address &&
                     translator_has_room(g->translator);
    if (made.exits[0].site)
        link_or_wait(e, b, made.exits[0]);
    if (onward.site && !*falls_through)
        link_or_wait(e, b, onward);
    return true;
}

static void discard_all(engine *e)
{
    generated_code *g = e->code.generated;
    heap *h = engine_heap(e);
    for (size_t i = 0; i < e->code.all.count; i++) {
        block *b = e->code.all.items[i];
        heap_free(h, b->entries);
        b->entries = NULL;
        b->head = b->body = NULL;
    }
    translator_free(g->translator);
    code_memory_unmap(&g->memory);
    vector_free(h, &g->batch);
    vector_free(h, &g->exits);
    map_free(h, &g->waiting_for);
    memset(g, 0, sizeof *g);
}

void generated_code_free(engine *e)
{
    if (e->code.generated)
        discard_all(e);
    heap_free(engine_heap(e), e->code.generated);
    e->code.generated = NULL;
}

static bool open_for_writing(engine *e, const engine_services *services)
{
    generated_code *g = e->code.generated;
    if (g->translator)
        return code_memory_make_writable(&g->memory);
    if (code_memory_map(&g->memory, CODE_BYTES))
        g->translator = translator_new(engine_heap(e), services, g->memory);
    return g->translator != NULL;
}

static void translate_batch(engine *e, const engine_services *services)
{
    generated_code *g = e->code.generated;
    bool is_sound = open_for_writing(e, services), falls_through = false;
    for (size_t i = 0; is_sound && i < g->batch.count && translator_has_room(g->translator); i++)
        is_sound = translate(e, g->batch.items[i],
                             i + 1 < g->batch.count ? g->batch.items[i + 1] : NULL, &falls_through);
    g->batch.count = g->steps_in_batch = 0;
    if (!is_sound || !code_memory_make_executable(&g->memory))
        discard_all(e);
    g->has_ended = !g->translator || !translator_has_room(g->translator);
}

/* If a batch fails, all code goes, so none may be waiting for a call to return. */
static bool is_running_code(const executor *ex)
{
    for (const activation *a = ex->activation; a; a = a->outer)
        if (a->in_generated_code)
            return true;
    return ex->engine->executors_in_use > 1;
}

void note_interpreted(executor *ex, block *b, const engine_services *services)
{
    engine *e = ex->engine;
    bool at_once = e->shared->options.translate == TRANSLATE_ON;
    if (b->writable || b->model.entry.name ||
        (!b->is_in_batch && !at_once && ++b->runs < RUNS_BEFORE_TRANSLATING))
        return;
    if (!e->code.generated)
        e->code.generated = heap_zeroed(engine_heap(e), 1, sizeof *e->code.generated);
    generated_code *g = e->code.generated;
    if (!g || g->has_ended)
        return;
    if (!b->is_in_batch)
        b->is_in_batch = vector_push(engine_heap(e), &g->batch, b);
    g->steps_in_batch += b->count;
    uint64_t worth = g->translator ? STEPS_BEFORE_BATCH : STEPS_BEFORE_FIRST_BATCH;
    if ((at_once || g->steps_in_batch >= worth) && !is_running_code(ex))
        translate_batch(e, services);
}
