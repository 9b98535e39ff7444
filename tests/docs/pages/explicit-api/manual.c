/* A machine that branches once and halts, for the page's loop to drive. */
#include <assert.h>

#include <symexe/symexe.h>

static bool has_halted(sx_path *path) { return sx_path_data(path); }

static sx_expr step_to_next_branch(sx_path *path)
{
    sx_path_set_data(path, "halted");
    return sx_ult(sx_symbol(path, "x", SX_U8), sx_lit(10));
}

static bool copy_state(sx_path *parent, sx_path *child, sx_expr condition, void *user)
{
    sx_path_set_data(child, sx_path_data(parent));
    return true;
}

int main(void)
{
    sx_context *cx = sx_context_new();
    sx_path *path;
    sx_set_callbacks(cx, &(sx_callbacks){.size = sizeof(sx_callbacks), .on_fork = copy_state});
    // SNIPPET
    assert(sx_get_report(cx)->verdict == SX_PROVED && sx_get_report(cx)->paths == 2);
}
