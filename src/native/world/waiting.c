#include "native/world/waiting.h"

#include <poll.h>
#include <stddef.h>
#include <sys/select.h>

#include "native/layout.h"
#include "native/world/packets.h"
#include "native/world/transfer.h"

static unsigned pipe_events(machine *m, row opening, row node)
{
    row outlet = number_in(m, OPENING_OUTLET, opening);
    bool is_socket = number_in(m, NODE_FAMILY, node);
    unsigned events = outlet ? POLLOUT : 0;
    if (outlet && !has_reader(m, outlet))
        events |= is_socket ? POLLHUP : POLLERR;
    if (may_read(m, opening) && !has_writer(m, node))
        events |= is_socket ? POLLIN | POLLRDHUP : POLLHUP;
    if (may_read(m, opening) && !machine_branch(m, is_zero(m, bytes_in_pipe(m, node))))
        events |= POLLIN;
    return events;
}

unsigned events_of_opening(survey *s, row opening, unsigned wanted)
{
    machine *m = s->machine;
    row node = number_in(m, OPENING_NODE, opening);
    node_kind kind = kind_of(m, node);
    if (kind == KIND_POLLER)
        machine_give_up(m, "waiting for the descriptor of an epoll is not modelled");
    unsigned events = kind == KIND_OUTPUT ? POLLOUT : POLLIN | POLLOUT;
    if (kind == KIND_PIPE)
        events = pipe_events(m, opening, node);
    if (kind == KIND_SOCKET && wanted & (POLLIN | POLLRDNORM) && !socket_is_ready(m, node)) {
        events = POLLOUT;
        s->watches_network = true;
    }
    if (kind == KIND_SOCKET && wanted & POLLRDHUP && stream_has_ended(m, node))
        events |= POLLRDHUP;
    events |= (events & POLLIN ? POLLRDNORM : 0) | (events & POLLOUT ? POLLWRNORM : 0);
    return events & (wanted | POLLHUP | POLLERR);
}

static unsigned events_of(survey *s, value descriptor, unsigned wanted)
{
    row opening = opening_of(s->machine, descriptor);
    return opening ? events_of_opening(s, opening, wanted) : POLLNVAL;
}

value conclude_survey(const survey *s, const duration *timeout)
{
    if (s->ready)
        return constant(s->ready);
    if (!timeout && !s->watches_network)
        machine_give_up(s->machine, "the only thread waits for something that cannot happen");
    if (!timeout)
        wait_for_ever(s->machine);
    pass_time(s->machine, *timeout);
    return constant(0);
}

value conclude_in_milliseconds(const survey *s, value timeout)
{
    machine *m = s->machine;
    if (s->ready || machine_branch(m, is_negative(m, 32, low_bits(m, timeout, 32))))
        return conclude_survey(s, NULL);
    duration limit = duration_of_milliseconds(m, timeout);
    return conclude_survey(s, &limit);
}

static survey poll_list(machine *m, const value *a)
{
    survey s = {.machine = m};
    uint64_t count = (uint64_t)selector(m, a[1]);
    for (uint64_t i = 0; i < count; i++) {
        value item = plus(m, a[0], i * sizeof(struct pollfd));
        value descriptor = widened(m, machine_load(m, item, sizeof(int)));
        unsigned events = 0;
        if (!machine_branch(m, is_negative(m, 32, low_bits(m, descriptor, 32)))) {
            value wanted =
                machine_load(m, plus(m, item, offsetof(struct pollfd, events)), sizeof(short));
            events = events_of(&s, descriptor, (unsigned)selector(m, widened(m, wanted)));
        }
        machine_store(m, plus(m, item, offsetof(struct pollfd, revents)), sizeof(short),
                      constant(events));
        s.ready += events != 0;
    }
    return s;
}

static value call_poll(machine *m, const value *a)
{
    survey s = poll_list(m, a);
    return conclude_in_milliseconds(&s, a[2]);
}

static value call_ppoll(machine *m, const value *a)
{
    duration limit;
    bool has_timeout = !is_null(m, a[2]);
    if (has_timeout && !load_duration(m, a[2], 1, &limit))
        return failure(EINVAL);
    survey s = poll_list(m, a);
    return conclude_survey(&s, has_timeout ? &limit : NULL);
}

/* Keeps in the set those that have one of the events. Returns false if one is closed. */
static bool filter_set(survey *s, value set, uint64_t count, unsigned wanted)
{
    machine *m = s->machine;
    for (uint64_t first = 0; first < count; first += NFDBITS) {
        value word = plus(m, set, first / NFDBITS * WORD_BYTES);
        uint64_t members = machine_enumerate(m, machine_load(m, word, WORD_BYTES)), kept = 0;
        for (uint64_t bit = 0; bit < NFDBITS && first + bit < count; bit++) {
            unsigned events = members >> bit & 1 ? events_of(s, constant(first + bit), wanted) : 0;
            if (events & POLLNVAL)
                return false;
            kept |= (uint64_t)((events & wanted) != 0) << bit;
            s->ready += (events & wanted) != 0;
        }
        machine_store(m, word, WORD_BYTES, constant(kept));
    }
    return true;
}

/* `unit` is that of the timeout's fraction, in nanoseconds. */
static value select_in(machine *m, const value *a, uint64_t unit)
{
    static const unsigned meanings[] = {POLLIN | POLLHUP | POLLERR, POLLOUT | POLLERR, POLLPRI};
    survey s = {.machine = m};
    int count = selector(m, a[0]);
    duration limit;
    bool has_timeout = !is_null(m, a[4]);
    if (count < 0 || (has_timeout && !load_duration(m, a[4], unit, &limit)))
        return failure(EINVAL);
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        if (!is_null(m, a[1 + i]) && !filter_set(&s, a[1 + i], (uint64_t)count, meanings[i]))
            return failure(EBADF);
    if (has_timeout && !s.ready)
        machine_fill(m, a[4], constant(0), constant(sizeof(struct timespec))); /* the time left */
    return conclude_survey(&s, has_timeout ? &limit : NULL);
}

static value call_select(machine *m, const value *a) { return select_in(m, a, 1000); }
static value call_pselect(machine *m, const value *a) { return select_in(m, a, 1); }

const system_call_entry waiting_calls[] = {
    CALL(poll, call_poll),
    CALL(ppoll, call_ppoll),
    CALL(select, call_select),
    CALL(pselect6, call_pselect),
    END_OF_CALLS,
};
