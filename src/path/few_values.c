#include "path/few_values.h"

#include "expr/variables.h"
#include "path/decide.h"

enum { MOST_NODES = 4096, MOST_VARIABLES = 8 };

static uint64_t spread_of(path *p, term x)
{
    interval range = path_range(p, x);
    return range.most - range.least;
}

bool path_has_few_values(path *p, term x, uint64_t most)
{
    term_pool *pool = path_pool(p);
    if (term_at(pool, x)->uninitialized)
        return false;
    if (spread_of(p, x) < most)
        return true;
    variable_list bytes = {0};
    bool are_few = term_variables(pool, x, MOST_NODES, &bytes) && bytes.count <= MOST_VARIABLES;
    for (uint64_t i = 0, combinations = 1; are_few && i < bytes.count; i++) {
        combinations *= spread_of(p, term_variable(pool, bytes.items[i], false)) + 1;
        are_few = combinations <= most;
    }
    vector_free(pool->heap, &bytes);
    return are_few;
}
