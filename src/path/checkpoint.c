#include "path/checkpoint.h"

#include "path/abstraction.h"

bool path_wants_checkpoint(const path *p)
{
    return p->alive && p->drive == DRIVE_EXPLORE && !trail_following(&p->trail);
}

void path_checkpoint(path *p, guest *saved)
{
    heap *h = &p->shared->heap;
    path_end_checkpoint(p);
    checkpoint *c = saved && p->between_checkpoints ? heap_alloc(h, sizeof *c) : NULL;
    if (!c) {
        if (saved)
            saved->release(saved, h);
        return;
    }
    *c = (checkpoint){1, progress_share(&p->now), saved};
    p->checkpoint = c;
    p->between_checkpoints = false;
}

void path_end_checkpoint(path *p)
{
    if (!path_wants_checkpoint(p))
        return;
    trail_clear(&p->shared->heap, &p->trail);
    checkpoint_release(&p->shared->heap, p->checkpoint);
    p->checkpoint = NULL;
    p->between_checkpoints = true;
}

const guest *path_resumed_guest(const path *p)
{
    return p->checkpoint ? p->checkpoint->saved : NULL;
}

checkpoint *checkpoint_share(checkpoint *c)
{
    if (c)
        c->references++;
    return c;
}

void checkpoint_release(heap *h, checkpoint *c)
{
    if (!c || --c->references > 0)
        return;
    progress_release(h, &c->then);
    c->saved->release(c->saved, h);
    heap_free(h, c);
}

void path_rewind(path *p)
{
    progress_release(&p->shared->heap, &p->now);
    if (p->checkpoint)
        p->now = progress_share(&p->checkpoint->then);
    else if (p->abstract.of)
        p->now.variables = ABSTRACTION_VARIABLES;
    trail_rewind(&p->shared->heap, &p->trail);
}
