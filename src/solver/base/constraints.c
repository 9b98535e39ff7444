/* The immutable lists of conditions that forked paths share. */
#include "solver/base/query.h"

bool constraints_add(heap *h, constraints **list, term condition)
{
    constraints *added = heap_alloc(h, sizeof *added);
    if (!added)
        return false;
    *added = (constraints){*list, 1, *list ? (*list)->count + 1 : 1, condition};
    *list = added;
    return true;
}

constraints *constraints_share(constraints *list)
{
    if (list)
        list->references++;
    return list;
}

void constraints_release(heap *h, constraints *list)
{
    while (list && --list->references == 0) {
        constraints *earlier = list->earlier;
        heap_free(h, list);
        list = earlier;
    }
}
