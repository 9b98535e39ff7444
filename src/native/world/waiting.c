/* poll() and select(). Nothing changes while the only thread waits, so they answer at once. */
#include "native/world/packets.h"

#include <poll.h>
#include <stddef.h>
#include <sys/select.h>

#include "native/layout.h"
#include "native/world/transfer.h"

typedef struct {
    machine *machine;
    uint64_t ready;
    bool watches_network;
} survey;

static unsigned pipe_events(machine *m, row opening, row node)
{
    row outlet = number_in(m, OPENING_OUTLET, opening);
    bool is_socket = number_in(m, NODE_FAMILY, node);
    unsigned events = outlet ? POLLOUT : 0;
    if (outlet && !has_reader(m, outlet))
        events |= is_socket ? POLLHUP : POLLERR;
    if (may_read(m, opening) && !has_writer(m, node))
        events |= is_socket ? POLLIN : POLLHUP;
    if (may_read(m, opening) && !machine_branch(m, is_zero(m, bytes_in_pipe(m, node))))
        events |= POLLIN;
    return events;
}

static unsigned events_of(survey *s, value descriptor, unsigned wanted)
{
    machine *m = s->machine;
    row opening = opening_of(m, descriptor);
    if (!opening)
        return POLLNVAL;
    row node = number_in(m, OPENING_NODE, opening);
    node_kind kind = kind_of(m, node);
    unsigned events = kind == KIND_OUTPUT ? POLLOUT : POLLIN | POLLOUT;
    if (kind == KIND_PIPE)
        events = pipe_events(m, opening, node);
    if (kind == KIND_SOCKET && wanted & (POLLIN | POLLRDNORM) && !socket_is_ready(m, node)) {
        events = POLLOUT;
        s->watches_network = true;
    }
    events |= (events & POLLIN ? POLLRDNORM : 0) | (events & POLLOUT ? POLLWRNORM : 0);
    return events & (wanted | POLLHUP | POLLERR);
}

static value conclude(const survey *s, bool has_timeout)
{
    if (s->ready || has_timeout)
        return constant(s->ready);
    if (!s->watches_network)
        machine_give_up(s->machine, "the only thread waits for something that cannot happen");
    machine_finish(s->machine);
}

static value poll_list(machine *m, const value *a, bool has_timeout)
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
    return conclude(&s, has_timeout);
}

static value call_poll(machine *m, const value *a)
{
    return poll_list(m, a, !machine_branch(m, is_negative(m, 32, low_bits(m, a[2], 32))));
}

static value call_ppoll(machine *m, const value *a) { return poll_list(m, a, !is_null(m, a[2])); }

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

static value call_select(machine *m, const value *a)
{
    static const unsigned meanings[] = {POLLIN | POLLHUP | POLLERR, POLLOUT | POLLERR, POLLPRI};
    survey s = {.machine = m};
    int count = selector(m, a[0]);
    if (count < 0)
        return failure(EINVAL);
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        if (!is_null(m, a[1 + i]) && !filter_set(&s, a[1 + i], (uint64_t)count, meanings[i]))
            return failure(EBADF);
    bool has_timeout = !is_null(m, a[4]);
    if (has_timeout && !s.ready)
        machine_fill(m, a[4], constant(0), constant(sizeof(struct timespec))); /* the time left */
    return conclude(&s, has_timeout);
}

const system_call_entry waiting_calls[] = {
    CALL(poll, call_poll),
    CALL(ppoll, call_ppoll),
    CALL(select, call_select),
    CALL(pselect6, call_select),
    END_OF_CALLS,
};
