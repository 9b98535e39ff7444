/* Real calls of the functions that "allow-calls" names. Each is made in a child process, so that it
 * can neither change nor crash the host, and is remembered, so that a path which is run again gets
 * the same answer and causes no second effect. */
#include "native/image/gnu.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "native/libc/foreign_call.h"
#include "native/libc/models.h"
#include "support/clock.h"
#include "support/hash.h"
#include "support/process.h"
#include "support/text.h"

#define PATIENCE (10 * NANOSECONDS_PER_SECOND)

enum { WORD = sizeof(uint64_t), POLL_MILLISECONDS = 10 };

bool foreign_call_is_allowed(const options *o, const char *name)
{
    return signature_in_list(o->allow_calls, name) != NULL;
}

static _Noreturn void serve(foreign_call *call, int to)
{
    process_use_default_signals();
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    bool sent = foreign_call_perform(call) &&
                write(to, call->outcome, call->outcome_size) == (ssize_t)call->outcome_size;
    _exit(!sent);
}

static bool receive(foreign_call *call, int from, const solver_limits *limits)
{
    uint64_t deadline = clock_after(PATIENCE);
    for (size_t done = 0; done < call->outcome_size;) {
        if (poll(&(struct pollfd){.fd = from, .events = POLLIN}, 1, POLL_MILLISECONDS) <= 0) {
            if (limits_run_is_over(limits) || clock_nanoseconds() >= deadline)
                return false;
            continue;
        }
        ssize_t count = read(from, (char *)call->outcome + done, call->outcome_size - done);
        if (count == 0 || (count < 0 && errno != EINTR))
            return false;
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

static bool perform_in_child(foreign_call *call, const solver_limits *limits)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    pid_t child = process_start(NULL);
    if (child == 0)
        serve(call, ends[1]);
    close(ends[1]);
    bool received = child > 0 && receive(call, ends[0], limits);
    close(ends[0]);
    if (child > 0)
        process_end(child);
    return received;
}

static uint64_t outcome_word(const foreign_call *call, size_t index)
{
    uint64_t word;
    memcpy(&word, (const char *)call->outcome + index * WORD, WORD);
    return word;
}

/* Names the call by all the real calls that the path has made so far, with their arguments. */
static uint64_t call_key(machine *m, const foreign_call *call)
{
    value history = machine_static(m, "real calls", WORD);
    uint64_t key = machine_enumerate(m, machine_load(m, history, WORD));
    key = hash_join(key, hash_string(machine_model_name(m)));
    for (size_t i = 0; i < call->signature.count; i++)
        key = hash_join(key, call->arguments[i].bits);
    for (size_t i = 0; i < call->outcome_size / WORD; i++)
        key = hash_join(key, outcome_word(call, i));
    machine_store(m, history, WORD, constant(key));
    return key;
}

/* The key itself says that the call was made; the outcome's words follow it, without the zeros. */
static bool recall(const map *notes, uint64_t key, foreign_call *call)
{
    if (!map_find(notes, key))
        return false;
    for (size_t i = 0; i < call->outcome_size / WORD; i++) {
        const uint64_t *found = map_find(notes, hash_join(key, i));
        memcpy((char *)call->outcome + i * WORD, found ? found : &(uint64_t){0}, WORD);
    }
    return true;
}

static void remember(heap *h, map *notes, uint64_t key, const foreign_call *call)
{
    for (size_t i = 0; i < call->outcome_size / WORD; i++)
        if (outcome_word(call, i))
            map_set(h, notes, hash_join(key, i), outcome_word(call, i));
    map_set(h, notes, key, true);
}

static void describe_argument(const foreign_call *call, size_t index, char *text, size_t capacity)
{
    const parameter_type *type = call->signature.parameters[index].type;
    const foreign_argument *argument = &call->arguments[index];
    union {
        uint64_t bits;
        float single;
        double full;
    } number = {argument->bits};
    if (type->passing == PASS_FLOAT)
        snprintf(text, capacity, "%g", type->ffi->size == WORD ? number.full : number.single);
    else if (type->traits & TYPE_SIGNED)
        snprintf(text, capacity, "%" PRId64,
                 (int64_t)sign_extend(number.bits, 8 * type->ffi->size));
    else if (type->passing == PASS_INTEGER || !argument->bits)
        snprintf(text, capacity, "%" PRIu64, number.bits);
    else if (type->passing == PASS_STRING)
        snprintf(text, capacity, "\"%s\"",
                 excerpt_of((const char *)call->outcome->bytes + argument->offset).text);
    else
        snprintf(text, capacity, "%zu bytes", argument->size);
}

static void log_call(machine *m, const foreign_call *call)
{
    char note[MESSAGE_BYTES];
    writer w = writer_to_buffer(note, sizeof note);
    write_text(&w, "a real call was made: ");
    write_text(&w, machine_model_name(m));
    write_text(&w, "(");
    for (size_t i = 0; i < call->signature.count; i++) {
        char text[MESSAGE_BYTES];
        describe_argument(call, i, text, sizeof text);
        write_text(&w, i ? ", " : "");
        write_text(&w, text);
    }
    write_text(&w, ")");
    machine_note_gap(m, note);
}

void foreign_call_allowed(machine *m)
{
    const char *name = machine_model_name(m);
    foreign_call call;
    foreign_call_prepare(m, signature_in_list(options_of(m)->allow_calls, name), &call);
    log_call(m, &call);
    machine_note_effect(m);
    uint64_t key = call_key(m, &call);
    if (!recall(machine_run_notes(m), key, &call)) {
        int host_error = errno;
        bool returned = perform_in_child(&call, &m->path->shared->limits);
        errno = host_error;
        if (!returned && !m->path->shared->driver->may_go_on(m->path))
            machine_give_up(m, "a limit was reached in %s", name);
        if (!returned)
            machine_give_up(m,
                            "the real call of %s crashed or did not return; a pointer argument "
                            "needs a signature in allow-calls",
                            name);
        remember(&m->path->shared->heap, machine_run_notes(m), key, &call);
    }
    foreign_call_deliver(m, &call);
}
