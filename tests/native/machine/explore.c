#include "explore.h"

#include "explore/run.h"
#include "native/libc/models.h"
#include "path/inputs.h"

typedef struct {
    subject subject;
    buffer_function *function;
    size_t size;
    const model_entry *models;
    engine **engine; /* made once the run has begun */
} exploration;

static size_t make_buffer(machine *m, value arguments[MOST_ARGUMENTS], void *size)
{
    machine_expect_result(m, 32);
    arguments[1] = constant(*(size_t *)size);
    tagged data = path_input_object(m->path, "data", arguments[1].bits, arguments[1].bits);
    arguments[0] = value_of_tagged(m->pool, data);
    return 2;
}

static void run_path(const subject *self, path *p)
{
    exploration x = *(const exploration *)self;
    if (!*x.engine) {
        *x.engine = engine_new(p->shared, &libc_models);
        if (!*x.engine || (x.models && !engine_add_models(*x.engine, x.models)))
            return;
        engine_start_run(*x.engine);
    }
    engine_run(*x.engine, p, (uintptr_t)x.function, make_buffer, &x.size);
}

const sx_report *explore_function(sx_context *cx, buffer_function *function, size_t size,
                                  const model_entry *models)
{
    engine *e = NULL;
    exploration x = {{.run = run_path, .checks_own_leaks = true}, function, size, models, &e};
    run_all_paths(cx, __func__, &x.subject);
    engine_free(e);
    return sx_get_report(cx);
}
