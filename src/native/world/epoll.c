/* epoll, where it reports levels. An edge would depend on when each packet arrives. */
#include "native/world/waiting.h"

#include <stddef.h>
#include <sys/epoll.h>
#include <sys/stat.h>

#include "native/layout.h"
#include "native/world/descriptors.h"

static value open_poller(machine *m, int flags)
{
    return open_node(m, new_node(m, KIND_POLLER, S_IRUSR | S_IWUSR), O_RDONLY | flags);
}

static value call_epoll_create(machine *m, const value *a)
{
    return selector(m, a[0]) > 0 ? open_poller(m, 0) : failure(EINVAL);
}

static value call_epoll_create1(machine *m, const value *a)
{
    int flags = selector(m, a[0]);
    return flags & ~EPOLL_CLOEXEC ? failure(EINVAL) : open_poller(m, flags);
}

static row find_watch(machine *m, row poller, row opening, uint64_t descriptor)
{
    row watch = 0;
    do
        watch = find_row(m, WATCH_POLLER, poller, watch);
    while (watch && (number_in(m, WATCH_OPENING, watch) != opening ||
                     number_in(m, WATCH_DESCRIPTOR, watch) != descriptor));
    return watch;
}

static value data_of(machine *m, value event)
{
    return plus(m, event, offsetof(struct epoll_event, data));
}

static void set_watch(machine *m, row watch, value event)
{
    uint32_t events = (uint32_t)selector(m, widened(m, machine_load(m, event, sizeof events)));
    if (events & EPOLLET)
        machine_give_up(m, "an edge-triggered epoll is not modelled");
    set_number(m, WATCH_EVENTS, watch, events | EPOLLERR | EPOLLHUP);
    set_cell(m, WATCH_DATA, watch, machine_load(m, data_of(m, event), WORD_BYTES));
}

static value call_epoll_ctl(machine *m, const value *a)
{
    row own = opening_of(m, a[0]), opening = opening_of(m, a[2]);
    if (!own || !opening)
        return failure(EBADF);
    node_kind kind = kind_of(m, node_of(m, a[2]));
    if (kind == KIND_FILE || kind == KIND_FOLDER || kind == KIND_NULL || kind == KIND_ZERO)
        return failure(EPERM);
    int change = selector(m, a[1]);
    if (kind_of(m, node_of(m, a[0])) != KIND_POLLER || own == opening || change < EPOLL_CTL_ADD ||
        change > EPOLL_CTL_MOD)
        return failure(EINVAL);
    uint64_t descriptor = (uint64_t)selector(m, a[2]);
    row watch = find_watch(m, own, opening, descriptor);
    if ((change == EPOLL_CTL_ADD) == (watch != 0))
        return failure(watch ? EEXIST : ENOENT);
    if (!watch) {
        watch = add_row(m, WATCH_POLLER, constant(own));
        set_number(m, WATCH_OPENING, watch, opening);
        set_number(m, WATCH_DESCRIPTOR, watch, descriptor);
    }
    if (change == EPOLL_CTL_DEL)
        set_number(m, WATCH_POLLER, watch, 0);
    else
        set_watch(m, watch, a[3]);
    return SUCCESS;
}

/* epoll's events have poll()'s numbers. */
static void report_if_ready(survey *s, row watch, value list)
{
    machine *m = s->machine;
    unsigned wanted = (unsigned)number_in(m, WATCH_EVENTS, watch);
    unsigned events = wanted ? events_of_opening(s, number_in(m, WATCH_OPENING, watch), wanted) : 0;
    if (!events)
        return;
    value event = plus(m, list, s->ready++ * sizeof(struct epoll_event));
    machine_store(m, event, sizeof(uint32_t), constant(events));
    machine_store(m, data_of(m, event), WORD_BYTES, cell(m, WATCH_DATA, watch));
    if (wanted & EPOLLONESHOT)
        set_number(m, WATCH_EVENTS, watch, 0);
}

static value call_epoll_wait(machine *m, const value *a)
{
    int room = selector(m, a[2]);
    row own = opening_of(m, a[0]);
    if (room <= 0 || !own || kind_of(m, node_of(m, a[0])) != KIND_POLLER)
        return failure(room > 0 && !own ? EBADF : EINVAL);
    path_note_assumption(m->path, "the order in which epoll lists its events does not matter");
    survey s = {.machine = m};
    for (row watch = 0;
         s.ready < (uint64_t)room && (watch = find_row(m, WATCH_POLLER, own, watch));)
        report_if_ready(&s, watch, a[1]);
    return conclude_in_milliseconds(&s, a[3]);
}

const system_call_entry epoll_calls[] = {
    CALL(epoll_create, call_epoll_create), CALL(epoll_create1, call_epoll_create1),
    CALL(epoll_ctl, call_epoll_ctl),       CALL(epoll_wait, call_epoll_wait),
    CALL(epoll_pwait, call_epoll_wait),    END_OF_CALLS,
};
