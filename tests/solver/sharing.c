#include "solver/sharing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/unit.h"

term factoring(rig *r, uint32_t first, uint32_t number)
{
    term_pool *pool = &r->pool;
    term factors[2];
    for (uint32_t i = 0; i < 2; i++) {
        term word = input_word(pool, first + 2 * i, 2);
        rig_assume(r, term_not(pool, with_constant(pool, OP_ULT, word, 2)));
        factors[i] = term_zext(pool, word, 32);
    }
    return with_constant(pool, OP_EQ, term_mul(pool, factors[0], factors[1]), number);
}

void start_sharing(rig *r, const char *uri)
{
    error_record error;
    assert_true(rig_start(r, BACKEND_AUTO, STAGE_ALL));
    assert_int_equal(options_set(&r->tuned.options, "solver.cache", uri, &error), SX_OK);
}

static void note_warning(const char *warning, void *user)
{
    char *all = user;
    snprintf(all + strlen(all), MESSAGE_BYTES - strlen(all), "%s", warning);
}

outcome outcome_of(const rig *r)
{
    const solver *s = r->tuned.solver;
    outcome o = {statistic(s, "solver.shared.hits"), statistic(s, "solver.shared.misses"),
                 statistic(s, "solver.shared.stores"), statistic(s, "solver.shared.rejected"), ""};
    solver_visit_warnings(s, note_warning, o.warnings);
    return o;
}

outcome factor_with(const char *uri, uint32_t number)
{
    rig r;
    start_sharing(&r, uri);
    term goal = factoring(&r, 0, number);
    assert_int_equal(rig_assume(&r, goal),
                     number == COMPOSITE ? ANSWER_POSSIBLE : ANSWER_IMPOSSIBLE);
    assert_int_equal(term_evaluate(&r.pool, goal, r.route.model), number == COMPOSITE);
    outcome o = outcome_of(&r);
    assert_int_equal(rig_stop(&r), 0);
    return o;
}

void expect_hit(const char *uri, uint32_t number)
{
    outcome o = factor_with(uri, number);
    assert_string_equal(o.warnings, "");
    assert_true(o.hits == 1 && o.misses == 0 && o.stores == 0);
}

void expect_store(const char *uri, uint32_t number)
{
    outcome o = factor_with(uri, number);
    assert_string_equal(o.warnings, "");
    assert_true(o.hits == 0 && o.misses == 1 && o.stores == 1);
}

outcome expect_warning(const char *uri, uint32_t number, const char *part)
{
    outcome o = factor_with(uri, number);
    if (!strstr(o.warnings, part) || !strstr(o.warnings, uri))
        fail_msg("\"%s\" lacks \"%s\"", o.warnings, part);
    assert_true(o.hits == 0 && o.misses == 1);
    return o;
}

void describe(described *d, rig *r, term condition)
{
    memset(d, 0, sizeof *d);
    problem *p = &d->problem;
    p->pool = p->view.pool = &r->pool;
    p->budget =
        (budget){.heap = &r->heap, .options = &r->tuned.options, .limits = &r->tuned.limits};
    knowledge_attach(&p->knowledge, &p->view);
    query q = {.under = r->route.constraints, .known = r->route.model, .condition = condition};
    assert_true(problem_begin(p, &q) && entry_begin(&d->entry, p));
}

void described_free(described *d)
{
    entry_free(d->problem.pool->heap, &d->entry);
    problem_end(&d->problem);
    problem_free(&d->problem);
}

/* The children inherit a solver that is connected, and all use the store at once. */
void check_hits_across_processes(const char *uri)
{
    static const uint32_t asked[] = {PRIME, COMPOSITE, PRIME};
    rig r;
    start_sharing(&r, uri);
    assert_int_equal(rig_ask(&r, factoring(&r, 0, OTHER_PRIME)), ANSWER_IMPOSSIBLE);
    expect_hit(uri, OTHER_PRIME);
    pid_t children[COUNT_OF(asked)];
    for (size_t i = 0; i < COUNT_OF(asked); i++) {
        children[i] = fork();
        if (children[i] == 0) {
            solver_forget(r.tuned.solver);
            answer found = rig_ask(&r, factoring(&r, 10 * (uint32_t)(i + 1), asked[i]));
            outcome o = outcome_of(&r);
            rig_stop(&r);
            _exit(found == ANSWER_UNDECIDED || o.hits + o.stores != 2 || *o.warnings);
        }
    }
    for (size_t i = 0; i < COUNT_OF(asked); i++) {
        int status;
        assert_int_equal(waitpid(children[i], &status, 0), children[i]);
        assert_int_equal(status, 0);
    }
    solver_forget(r.tuned.solver);
    assert_int_equal(rig_ask(&r, factoring(&r, 50, PRIME)), ANSWER_IMPOSSIBLE);
    outcome o = outcome_of(&r);
    assert_string_equal(o.warnings, "");
    assert_true(o.hits == 1 && o.stores == 1);
    assert_int_equal(rig_stop(&r), 0);
    expect_hit(uri, COMPOSITE);
}

static void expect_rejection(rig *r, const char *key, const void *value, size_t size)
{
    const char *uri = r->tuned.options.solver_cache;
    helper writer = {0};
    store_request request = {.key = key, .value = value, .size = size, .limits = &r->tuned.limits};
    assert_true(cache_uri_parse(uri, &request.uri));
    assert_int_equal(helper_ask(&r->heap, &writer, &request).status, STORE_DONE);
    helper_stop(&r->heap, &writer);
    outcome o = expect_warning(uri, COMPOSITE, "was ignored");
    assert_true(o.rejected == 1 && o.stores == 1);
}

void check_wrong_entries(const char *uri)
{
    rig r;
    start_sharing(&r, uri);
    described wanted, other;
    describe(&other, &r, factoring(&r, 10, PRIME));
    describe(&wanted, &r, factoring(&r, 0, COMPOSITE));
    const char *key = wanted.entry.key;
    encoder *written = &wanted.entry.out;
    size_t tag_offset = written->bytes.count;

    expect_rejection(&r, key, "impossible", strlen("impossible"));

    /* What a collision of keys would leave. */
    assert_true(entry_finish(&other.entry, &other.problem, ANSWER_IMPOSSIBLE));
    expect_rejection(&r, key, other.entry.out.bytes.items, other.entry.out.bytes.count);

    /* A whole entry whose model is the path's, and so is false. */
    assert_true(entry_finish(&wanted.entry, &wanted.problem, ANSWER_POSSIBLE));
    expect_rejection(&r, key, written->bytes.items, written->bytes.count);

    /* A refutation with a wrong checksum. */
    written->bytes.count = tag_offset;
    assert_true(entry_finish(&wanted.entry, &wanted.problem, ANSWER_IMPOSSIBLE));
    vector_last(&written->bytes) ^= 1;
    expect_rejection(&r, key, written->bytes.items, written->bytes.count);

    expect_hit(uri, COMPOSITE);
    described_free(&wanted);
    described_free(&other);
    assert_int_equal(rig_stop(&r), 0);
}
