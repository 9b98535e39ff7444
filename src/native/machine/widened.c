#include "native/machine/widened.h"

#include <stdio.h>

#include "native/executor/assumptions.h"
#include "native/executor/snapshot.h"
#include "path/inputs.h"
#include "path/overread.h"

enum { WIDEST = MOST_VECTOR_WORDS * WORD_BYTES };

bool may_be_widened(executor *ex, uint64_t size)
{
    return !ex->model && size > 1 && size <= WIDEST && (size & (size - 1)) == 0;
}

bool find_widened_read(executor *ex, pointer_case c, const access_request *request, term start,
                       term end, const char *object)
{
    term_pool *pool = ex->machine.pool;
    if (!request->widened)
        return false;
    term size = word_term(ex, request->size.bits), mask = word_term(ex, request->size.bits - 1);
    term zero = word_term(ex, 0), inside = term_sub(pool, end, c.address);
    if (term_and(pool, end, mask) == zero)
        return false;
    term aligned = term_eq(pool, term_and(pool, c.address, mask), zero);
    term straddles = term_and(pool, term_ne(pool, inside, zero), term_ult(pool, inside, size));
    term widened = term_and(pool, term_and(pool, c.guard, term_ule(pool, start, c.address)),
                            term_and(pool, aligned, straddles));
    stop_if_dead(ex);
    /* Unoptimised code reads what the source does. */
    if (widened == TERM_FALSE || !image_locals(ex->engine->image, ex->current->address).optimized ||
        !machine_branch(&ex->machine, value_of(pool, widened)))
        return false;
    *request->widened =
        (widened_read){true, value_of_tagged(pool, (tagged){c.address, c.tag}), inside, object};
    return true;
}

static void make_extra_bytes(executor *ex, const widened_read *read, unsigned size, term *out)
{
    path *p = prepare_question(ex);
    /* A checked build's hook has said what the source reads. */
    if (in_checked_code(ex)) {
        for (unsigned i = 1; i < size; i++)
            out[i] = path_uninitialized(p, 8);
        return;
    }
    sx_frame where = {0};
    path_frames(p, &where, 1);
    char load[MESSAGE_BYTES];
    int length = snprintf(load, sizeof load, "%u-byte read", size);
    if (where.file && where.line)
        length += snprintf(load + length, sizeof load - (size_t)length, " at %.64s:%u", where.file,
                           where.line);
    snprintf(load + length, sizeof load - (size_t)length, " overruns the object %.64s",
             read->object);
    note_assumption(ex, ASSUMED_WIDENED_READ);
    path_overread(p, size - 1, load, out + 1);
}

void load_widened(executor *ex, const widened_read *read, unsigned bytes, unsigned count,
                  value *out)
{
    machine *m = &ex->machine;
    term extra[WIDEST] = {TERM_NONE};
    make_extra_bytes(ex, read, bytes * count, extra);
    stop_if_dead(ex);
    for (unsigned i = 0; i < bytes * count; i++) {
        value is_inside = value_of(m->pool, term_ult(m->pool, word_term(ex, i), read->inside));
        value address = value_binary(m->pool, OP_ADD, 64, read->address, constant(i));
        value byte = untagged(machine_load_if(m, i ? is_inside : constant(1), address, 1));
        if (i > 0)
            byte = value_ite(m->pool, 8, is_inside, byte, value_of(m->pool, extra[i]));
        unsigned before = i % bytes;
        out[i / bytes] = before ? value_concat(m->pool, byte, 8, out[i / bytes], 8 * before) : byte;
    }
}
