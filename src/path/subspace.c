#include "path/subspace.h"

#include "path/question.h"

void subspace_note_fork(path *p, term condition)
{
    fork_record record = {.condition = condition};
    if (p->drive == DRIVE_EXPLORE && !p->abstract.of)
        chain_push(&p->shared->heap, &p->forks, &record, sizeof record);
}

typedef struct {
    term_pool *pool;
    chain_items inputs;
    uint32_t last_input;
    bool failed;
} translation;

static term fail_to_translate(translation *t, term variable)
{
    t->failed = true;
    return variable;
}

static term to_portable(term variable, void *user)
{
    translation *t = user;
    uint32_t number = (uint32_t)term_value(t->pool, variable);
    for (size_t index = t->inputs.count; index-- > 0;) {
        const input_record *input = t->inputs.items[index];
        bool is_byte =
            input->bytes == BYTES_VARIABLES && number - input->first_variable < input->most;
        bool is_size = number - input->first_size_variable < input->size_variables;
        if ((is_byte || is_size) && index < MOST_PORTABLE_INPUTS) {
            uint32_t slot = is_byte ? number - input->first_variable
                                    : FIRST_SIZE_SLOT + number - input->first_size_variable;
            if (index > t->last_input)
                t->last_input = (uint32_t)index;
            return term_variable(t->pool, (uint32_t)index * SLOTS_PER_INPUT + slot, false);
        }
    }
    return fail_to_translate(t, variable);
}

static term from_portable(term variable, void *user)
{
    translation *t = user;
    uint64_t number = term_value(t->pool, variable);
    uint32_t slot = number % SLOTS_PER_INPUT;
    if (number / SLOTS_PER_INPUT >= t->inputs.count)
        return fail_to_translate(t, variable);
    const input_record *input = t->inputs.items[number / SLOTS_PER_INPUT];
    if (slot - FIRST_SIZE_SLOT < input->size_variables)
        return term_variable(t->pool, input->first_size_variable + slot - FIRST_SIZE_SLOT, false);
    if (input->bytes == BYTES_VARIABLES && slot < input->most)
        return term_variable(t->pool, input->first_variable + slot, false);
    return fail_to_translate(t, variable);
}

chain *subspace_of(path *p, bool *exact)
{
    heap *h = &p->shared->heap;
    translation t = {.pool = path_pool(p)};
    VECTOR(fork_record *) pending = {0};
    for (chain *at = p->forks; at && !((fork_record *)at)->portable; at = at->earlier)
        (void)vector_push(h, &pending, (fork_record *)at);
    if (pending.count)
        chain_list(h, p->now.inputs, &t.inputs);
    while (pending.count && !h->exhausted) {
        fork_record *record = vector_pop(&pending);
        const fork_record *earlier = (const fork_record *)record->link.earlier;
        t.last_input = 0;
        t.failed = earlier && !earlier->exact;
        record->portable =
            t.failed ? TERM_TRUE : term_substitute(t.pool, record->condition, to_portable, &t);
        record->last_input = t.last_input;
        record->exact = !t.failed && record->portable;
    }
    vector_free(h, &pending);
    vector_free(h, &t.inputs);

    chain *subspace = p->forks;
    while (subspace && !((fork_record *)subspace)->exact)
        subspace = subspace->earlier;
    *exact = subspace == p->forks;
    return subspace;
}

void subspace_enter(path *p, chain *subspace) { p->forks = chain_share(p->subspace = subspace); }

/* A condition that does not fit the inputs is left out. That happens only to inputs outside the
 * subspace, which some other condition excludes. */
static void impose_subspace(path *p)
{
    heap *h = &p->shared->heap;
    translation t = {.pool = path_pool(p)};
    chain_items records = {0};
    chain_list(h, p->subspace, &records);
    for (size_t i = 0; i < records.count && path_alive(p); i++) {
        const fork_record *record = records.items[i];
        if (record->last_input + 1 != chain_count(p->now.inputs))
            continue;
        if (!t.inputs.count)
            chain_list(h, p->now.inputs, &t.inputs);
        t.failed = false;
        term condition = term_substitute(t.pool, record->portable, from_portable, &t);
        if (!t.failed)
            path_impose(p, condition);
    }
    vector_free(h, &records);
    vector_free(h, &t.inputs);
}

/* It is one question, so that a child, which has the constraints already, translates nothing. */
void subspace_apply(path *p)
{
    if (!p->subspace)
        return;
    uint64_t key = question_key(p, ASK_SUBSPACE, TERM_TRUE), unused;
    if (question_settled(p, key, &unused))
        return;
    impose_subspace(p);
    question_answered(p, key, 0);
}
