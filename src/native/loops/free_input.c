#include "native/loops/free_input.h"

#include "memory/object.h"

enum { MOST_OBJECTS_SEARCHED = 256, LARGEST_FILLED = 1 << 13 };

typedef struct {
    executor *executor;
    loop_head *head;
    size_t most;
    map constrained; /* variables */
} input_search;

static void add_stretch(input_search *s, object_id id, interval bytes)
{
    loop_proof *proof = proof_of(s->executor);
    if (interval_size(bytes) >= SHORTEST_STRETCH && s->head->forgotten.count < s->most &&
        vector_push(proof_heap(proof), &s->head->forgotten, (forgotten_span){id, bytes, true}))
        proof->has_forgotten_input = true;
}

static bool may_forget(const input_search *s, const page *cells, unsigned cell)
{
    if ((cells->states[cell] & ~CELL_PART) != CELL_SYMBOLIC)
        return false;
    term byte = page_value(s->executor->machine.pool, cells, cell);
    const term_node *node = term_at(s->executor->machine.pool, byte);
    if (node->op != OP_VARIABLE || node->uninitialized || node->value < ABSTRACTION_VARIABLES)
        return false;
    loop_proof *proof = proof_of(s->executor);
    bool is_constrained = map_find(&s->constrained, node->value) != NULL;
    proof->has_forgotten_constrained_input |= is_constrained;
    return !is_constrained || proof->precision == FORGETTING_INPUT;
}

static void search_object(input_search *s, object_id id)
{
    memory *m = executor_memory(s->executor);
    const object_info *info = memory_object(m, id);
    interval all = interval_of_bytes(0, info->capacity);
    if (info->storage == STORAGE_INPUT && info->backing == BACKING_ON_DEMAND &&
        proof_of(s->executor)->precision == FORGETTING_INPUT && !memory_may_have_tags(m, id, all)) {
        add_stretch(s, id, all);
        proof_of(s->executor)->has_forgotten_constrained_input = true;
        return;
    }
    uint64_t size = info->backing == BACKING_VARIABLES ? lesser(info->capacity, LARGEST_FILLED) : 0;
    for (uint64_t at = 0; at < size; at += PAGE_BYTES)
        memory_page(m, &executor_path(s->executor)->host, id, at);
    interval stretch = NO_OFFSET, keys = {0, UINT64_MAX / PAGE_BYTES};
    uint64_t key;
    for (const page *cells; (cells = trie_first(&object_find(m, id)->contents.cells, keys, &key));
         keys.least = key + 1) {
        for (unsigned cell = 0; cells->values && cell < page_size(cells); cell++) {
            uint64_t at = key * PAGE_BYTES + cell;
            if (!may_forget(s, cells, cell))
                continue;
            if (interval_empty(stretch) || at != interval_end(stretch)) {
                add_stretch(s, id, stretch);
                stretch.least = at;
            }
            stretch.most = at;
        }
    }
    add_stretch(s, id, stretch);
}

void find_free_input(executor *ex, loop_head *head, size_t most)
{
    loop_proof *proof = proof_of(ex);
    input_search s = {ex, head, most, {0}};
    for (const constraints *c = executor_path(ex)->constraints; c; c = c->earlier) {
        term_variables(proof_pool(proof), c->condition, SIZE_MAX, &proof->variables);
        /* One that has this many is about a read at a symbolic position, and says little. */
        for (size_t i = 0; proof->variables.count < SHORTEST_STRETCH && i < proof->variables.count;
             i++)
            map_insert(proof_heap(proof), &s.constrained, proof->variables.items[i]);
    }
    size_t count = lesser(memory_object_count(executor_memory(ex)), MOST_OBJECTS_SEARCHED);
    for (object_id id = 1; id <= count; id++)
        if (memory_object(executor_memory(ex), id)->freed != TERM_TRUE)
            search_object(&s, id);
    map_free(proof_heap(proof), &s.constrained);
}
