/* The contracts that earlier runs of a context have proved. */
#include <string.h>

#include "explore/share/fingerprint.h"
#include "harness/contracts/models.h"
#include "harness/models.h"
#include "report/print.h"
#include "support/digest.h"

/* A proof has one of these, and one more for each assumption of its run. */
typedef struct {
    uint64_t function, setting;
    char *assumption;
} proof_note;

typedef struct {
    extension extension;
    heap *heap;
    VECTOR(proof_note) notes;
} proof_list;

static void forget_proofs(extension *self)
{
    proof_list *list = (proof_list *)self;
    while (list->notes.count)
        heap_free(list->heap, vector_pop(&list->notes).assumption);
    vector_free(list->heap, &list->notes);
}

static void free_proofs(extension *self)
{
    forget_proofs(self);
    heap_free(((proof_list *)self)->heap, self);
}

/* What a proof means depends on the checks that were on, and on the code at its address. */
static uint64_t setting_of(const workspace *w, const engine *e)
{
    uint64_t digest = digest_add_number(options_digest(&w->options), host_float_mode());
    return digest_add_number(digest, engine_module_changes(e));
}

static bool is_noted(const proof_list *list, uint64_t function, uint64_t setting)
{
    for (size_t i = 0; list && i < list->notes.count; i++)
        if (list->notes.items[i].function == function && list->notes.items[i].setting == setting)
            return true;
    return false;
}

static void add_note(proof_list *list, proof_note note)
{
    if (!vector_push(list->heap, &list->notes, note))
        heap_free(list->heap, note.assumption);
}

static void remember(proof_list *list, uint64_t function, uint64_t setting, const sx_report *report)
{
    if (is_noted(list, function, setting))
        return;
    add_note(list, (proof_note){function, setting, NULL});
    for (size_t i = 0; i < report->assumption_count; i++)
        if (strncmp(report->assumptions[i], CHANGED_ASSUMPTION, strlen(CHANGED_ASSUMPTION)) != 0)
            add_note(list, (proof_note){function, setting,
                                        heap_string(list->heap, report->assumptions[i])});
}

void remember_proved_contracts(sx_context *cx, const engine *e)
{
    workspace *w = &cx->shared;
    extension **slot = &cx->extensions[EXTENSION_PROOFS];
    proof_list fresh = {.extension = {forget_proofs, free_proofs}, .heap = &w->heap};
    if (!*slot && !(*slot = heap_copy(fresh.heap, &fresh, sizeof fresh)))
        return;
    for (size_t i = 0; i < w->obligations.count; i++)
        if (w->obligations.items[i].is_met)
            remember((proof_list *)*slot, w->obligations.items[i].key, setting_of(w, e),
                     findings_report(w->findings, 0));
    if (w->heap.exhausted)
        forget_proofs(*slot);
}

bool recall_proof(machine *m, uint64_t function)
{
    workspace *w = m->path->shared;
    const proof_list *list = (const proof_list *)context_of(w)->extensions[EXTENSION_PROOFS];
    uint64_t setting = list ? setting_of(w, executor_of(m)->engine) : 0;
    for (size_t i = 0; list && i < list->notes.count; i++) {
        const proof_note *note = &list->notes.items[i];
        if (note->function == function && note->setting == setting && note->assumption)
            path_note_assumption(m->path, note->assumption);
    }
    return is_noted(list, function, setting);
}
