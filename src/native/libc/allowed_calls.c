/* Real calls of the functions that "allow-calls" names. Each is made in a child process, so that it
 * can neither change nor crash the host, and is remembered, so that a path which is run again gets
 * the same answer and causes no second effect. */
#include "native/image/gnu.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "native/libc/foreign_call.h"
#include "native/libc/tables.h"
#include "support/clock.h"
#include "support/hash.h"
#include "support/process.h"
#include "support/text.h"

#define PATIENCE (10 * NANOSECONDS_PER_SECOND)

enum { WORD = sizeof(uint64_t) };

bool foreign_call_is_allowed(const options *o, const char *name)
{
    return signature_in_list(o->allow_calls, name) != NULL;
}

static _Noreturn void serve(foreign_call *call, int socket)
{
    process_reset_signals(NULL);
    bool sent = foreign_call_perform(call) &&
                process_send(socket, call->outcome, call->outcome_size, NULL).end == TRANSFER_DONE;
    _exit(!sent);
}

static bool run_is_over(const void *limits) { return limits_run_is_over(limits); }

static bool perform_in_child(foreign_call *call, const solver_limits *limits)
{
    child_process child;
    pid_t id = process_start(&child, (process_setup){.with_socket = true});
    if (id == 0)
        serve(call, child.socket);
    if (id < 0)
        return false;
    wait_limit limit = {clock_after(PATIENCE), run_is_over, limits};
    transfer got = process_receive(child.socket, call->outcome, call->outcome_size,
                                   call->outcome_size, &limit);
    process_end(&child, NULL);
    return got.end == TRANSFER_DONE;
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
