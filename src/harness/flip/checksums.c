#include "harness/flip/checksums.h"

#include "harness/flip/support.h"

enum { MOST_CHECKSUMS = 64, MOST_CANDIDATES = 256 };

/* A field has few bytes and operations, and lies this near to the top of its condition. */
enum { LONGEST_FIELD = 8, FIELD_OPERATIONS = 32, DEEPEST_FIELD = 4 };

/* One checksum may cover the field of another. */
enum { MOST_PASSES = 3 };

static bool is_field(flipper *f, term t)
{
    support s = support_of(f, t, FIELD_OPERATIONS);
    f->offsets.count = s.first;
    return !s.is_wide && !s.has_size && !s.has_others && s.count <= LONGEST_FIELD;
}

/* `t` with all that is no field within `depth` of its top replaced by its value. */
static term keep_fields(flipper *f, term t, unsigned depth, const model *m)
{
    term_node node = *term_at(f->pool, t);
    if (is_field(f, t))
        return t;
    if (!depth || !node.arity || node.op == OP_ITE) {
        uint64_t words[TERM_MAX_WORDS];
        term_evaluate_words(f->pool, t, m, words);
        return term_const_words(f->pool, node.width, words);
    }
    term operands[3] = {TERM_NONE};
    for (unsigned i = 0; i < node.arity; i++)
        operands[i] = keep_fields(f, node.operands[i], depth - 1, m);
    return term_rebuild(f->pool, &node, operands);
}

/* The nearest to the top, since the last bytes of the body lie not far below. */
static term condition_on_field(flipper *f, term condition, const model *m)
{
    for (unsigned depth = 1; depth <= DEEPEST_FIELD; depth++) {
        term simple = keep_fields(f, condition, depth, m);
        if (!term_is_const(f->pool, simple))
            return simple;
    }
    return TERM_NONE;
}

/* NULL if no value of the field is found to fit the rest of `m`. */
static model *fit_field(flipper *f, term condition, model *m)
{
    query q = {
        .known = m, .condition = condition_on_field(f, condition, m), .brief = true, .hasty = true};
    model *found = NULL;
    bool fits = q.condition && solver_check(f->path->shared->solver, &q, &found) == ANSWER_POSSIBLE;
    return fits ? found : NULL;
}

bool checksum_meet(flipper *f, term condition, model **m)
{
    model *found = fit_field(f, condition, *m);
    bool holds = found && term_evaluate(f->pool, condition, found);
    model_release(f->pool, holds ? *m : found);
    if (holds)
        *m = found;
    return holds;
}

static checksum checksum_of(flipper *f, term holds)
{
    checksum c = {.lowest = UINT32_MAX, .holds = holds};
    support s = support_of(f, holds, SIZE_MAX);
    for (uint32_t i = 0; i < s.count; i++) {
        c.lowest = (uint32_t)lesser(c.lowest, offset_in(f, s, i));
        c.highest = (uint32_t)greater(c.highest, offset_in(f, s, i));
    }
    f->offsets.count = s.first;
    return c;
}

void checksums_find(flipper *f)
{
    f->checksums.count = 0;
    unsigned candidates = 0;
    for (uint32_t i = 0; i < f->supports.count && candidates < MOST_CANDIDATES; i++) {
        const trace_event *event = event_at(f, i);
        term_op op = term_at(f->pool, event->holds)->op;
        if (event->kind != EVENT_BRANCH || !f->supports.items[i].is_wide ||
            (op != OP_EQ && op != OP_AND) || f->checksums.count == MOST_CHECKSUMS)
            continue;
        candidates++;
        if (condition_on_field(f, event->holds, f->path->model))
            (void)vector_push(f->heap, &f->checksums, checksum_of(f, event->holds));
    }
}

static bool is_touched(const flipper *f, const checksum *c, const model *m)
{
    for (size_t offset = c->lowest; offset <= c->highest; offset++)
        if (model_get(m, f->first_variable + (uint32_t)offset) != f->seed[offset])
            return true;
    return false;
}

/* Whether the repair has undone a part of the edit, as it would of one to the field itself. */
static bool undoes_edit(const flipper *f, const checksum *c, const model *edited, const model *m)
{
    for (size_t offset = c->lowest; offset <= c->highest; offset++) {
        uint32_t variable = f->first_variable + (uint32_t)offset;
        if (model_get(edited, variable) != f->seed[offset] &&
            model_get(edited, variable) != model_get(m, variable))
            return true;
    }
    return false;
}

static bool repair(flipper *f, checksum *c, const model *edited, model **m)
{
    if (!is_touched(f, c, *m) || term_evaluate(f->pool, c->holds, *m))
        return false;
    model *mended = fit_field(f, c->holds, *m);
    bool is_mended = mended && !undoes_edit(f, c, edited, mended) &&
                     (c->is_trusted || term_evaluate(f->pool, c->holds, mended));
    model_release(f->pool, is_mended ? *m : mended);
    if (is_mended)
        *m = mended;
    c->is_trusted |= is_mended;
    return is_mended;
}

void checksums_repair(flipper *f, model **m)
{
    model *edited = model_share(*m);
    size_t count = f->checksums.count, end = count;
    /* After a repair, each of the others is looked at once more. */
    for (size_t turn = 0; turn < end && turn < MOST_PASSES * count; turn++)
        if (repair(f, &f->checksums.items[turn % count], edited, m))
            end = turn + count;
    f->repaired += *m != edited;
    model_release(f->pool, edited);
}
