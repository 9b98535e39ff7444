#include "native/machine/leaks.h"

#include <stdio.h>
#include <string.h>

#include "memory/access.h"
#include "native/bounds/bounds.h"
#include "native/executor/snapshot.h"
#include "native/executor/space.h"
#include "path/check.h"
#include "path/question.h"

enum { MOST_SCANNED_BYTES = 1 << 20 };

typedef struct {
    executor *executor;
    bool *reached; /* by object */
    object_id *pending;
    size_t pending_count;
} search;

static void reach(search *s, object_id id)
{
    if (id && !s->reached[id]) {
        s->reached[id] = true;
        s->pending[s->pending_count++] = id;
    }
}

/* Where the input chooses which block a pointer keeps, the path forks. */
static void follow_case(executor *ex, pointer_case c, void *user)
{
    const term_pool *pool = ex->machine.pool;
    region_id region = region_of_tag(ex, c.tag);
    interval room;
    object_id id = region ? memory_region(executor_memory(ex), region)->object
                          : object_near(ex, term_range(pool, c.address).least, &room);
    if (id && machine_branch(&ex->machine, value_of(pool, c.guard)))
        reach(user, id);
}

static void follow(search *s, tagged word)
{
    executor *ex = s->executor;
    value pointer = value_of_tagged(ex->machine.pool, word);
    if (pointer.tag || (is_constant(pointer) && among_objects(pointer.bits)))
        visit_cases(ex, TERM_TRUE, pointer, follow_case, s);
}

static void scan(search *s, object_id id, uint64_t offset, uint64_t size)
{
    executor *ex = s->executor;
    memory *m = executor_memory(ex);
    const page *cells = NULL;
    for (uint64_t at = offset; at + WORD_BYTES <= offset + size; at += WORD_BYTES) {
        if (!cells || at % PAGE_BYTES == 0)
            cells = memory_page(m, &executor_path(ex)->host, id, at);
        if (!cells)
            executor_stop(ex);
        tagged word;
        if (!page_load(ex->machine.pool, cells, at % PAGE_BYTES, WORD_BYTES, &word)) {
            /* Bytes that are in no cell are unwritten, unless a symbolic access has been there. */
            if (size > HOST_PAGE_BYTES)
                continue;
            target word_at = {
                TERM_TRUE, memory_object(m, id)->whole, id, word_term(ex, at), {at, at}, 0};
            word = memory_read(m, &executor_path(ex)->host, &(targets){&word_at, 1, 1}, WORD_BYTES);
            cells = NULL;
        }
        follow(s, word);
    }
}

static void scan_roots(search *s)
{
    executor *ex = s->executor;
    engine *e = ex->engine;
    for (size_t i = 0; i < e->pages_in_order.count; i++)
        scan(s, ex->state.host, e->pages_in_order.items[i], PAGE_BYTES);
    scan(s, ex->state.statics, 0, e->statics_used);
    if (ex->state.calls.frames.count == 1)
        return;
    /* The code has called exit(), so that its frames still hold what they point at. */
    uint64_t live = stack_pointer(ex) - STACK_BOTTOM;
    live -= live % WORD_BYTES;
    scan(s, ex->state.stack, live, STACK_BYTES - live);
    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        follow(s, value_tagged(ex->machine.pool, ex->state.cpu.registers[i], 64));
}

static bool may_be_live_block(const object_info *info)
{
    return info->storage == STORAGE_HEAP && info->freed != TERM_TRUE;
}

static void report_leaks(executor *ex, const bool *reached, object_id count)
{
    term_pool *pool = ex->machine.pool;
    term none_leaks = TERM_TRUE;
    for (object_id id = 1; id <= count; id++) {
        const object_info *info = memory_object(executor_memory(ex), id);
        if (reached[id] || !may_be_live_block(info))
            continue;
        char message[MESSAGE_BYTES];
        snprintf(message, sizeof message, "the block %s is never freed", info->name);
        none_leaks = term_and(pool, none_leaks, info->freed);
        ex->blamed = info->origin;
        path_check(executor_path(ex), &(check){.fails = term_not(pool, info->freed),
                                               .kind = FAULT_LEAK,
                                               .message = message,
                                               .goes_on = true});
    }
    if (executor_path(ex)->shared->options.check[FAULT_LEAK] == CHECK_FAULT)
        path_impose(executor_path(ex), none_leaks);
}

void check_leaks(executor *ex)
{
    if (executor_path(ex)->shared->options.check[FAULT_LEAK] == CHECK_OFF)
        return;
    object_id count = memory_object_count(executor_memory(ex)), first = 1;
    while (first <= count && !may_be_live_block(memory_object(executor_memory(ex), first)))
        first++;
    if (first > count)
        return;

    prepare_question_at(ex, RETURN_TO_ENGINE);
    search s = {ex, machine_scratch(&ex->machine, count + 1),
                machine_scratch(&ex->machine, count * sizeof(object_id)), 0};
    memset(s.reached, 0, count + 1);
    scan_roots(&s);
    while (s.pending_count > 0) {
        object_id id = s.pending[--s.pending_count];
        const object_info *info = memory_object(executor_memory(ex), id);
        if (info->freed != TERM_TRUE)
            scan(&s, id, 0, lesser(info->capacity, MOST_SCANNED_BYTES));
    }
    report_leaks(ex, s.reached, count);
}
