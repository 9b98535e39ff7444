#include "native/libc/members.h"

#include <inttypes.h>
#include <stdio.h>

#include "native/bounds/guarded.h"
#include "native/executor/assumptions.h"
#include "native/executor/locate.h"
#include "native/executor/space.h"
#include "native/image/members.h"

/* Gives the object's address, or 0 if the caller is no checked build or nothing is known of it. */
static uint64_t describe_object(executor *ex, uint64_t address, member_query *out)
{
    *out = (member_query){.code = user_instruction(ex)};
    if (!image_function_at(ex->engine->image, out->code).checked)
        return 0;
    interval room;
    variable v;
    uint64_t start = 0;
    const object_info *info = memory_object(executor_memory(ex), object_near(ex, address, &room));
    if (info && info->storage == STORAGE_HEAP && term_is_const(ex->machine.pool, info->size)) {
        start = info->address;
        out->size = info->capacity;
    } else if (!info && guarded_variable_of(ex, address, &v) && !v.is_block) {
        start = v.bytes.least;
        out->variable = v.name;
        out->size = interval_size(v.bytes);
        out->code = v.depth ? instruction_in_frame(ex, v.depth) : out->code;
    }
    out->offset = address - start;
    return out->offset < out->size ? start : 0;
}

static void check_member(machine *m, value to, value size, bool is_string)
{
    executor *ex = executor_of(m);
    member_query wanted;
    uint64_t start =
        ex->engine->has_shadow ? describe_object(ex, machine_range(m, to).least, &wanted) : 0;
    if (!start)
        return;
    image_member member = image_character_member(ex->engine->image, &wanted);
    /* A write of whole structures or rows only happens to start at an array. */
    if (!member.name ||
        (wanted.offset % member.enclosing == 0 && is_constant(size) &&
         size.bits % member.enclosing == 0 && (!is_string || size.bits == wanted.size)))
        return;
    interval bytes = interval_shifted(member.offsets, start);
    value starts_inside = between(m, 64, untagged(to), bytes.least, bytes.most);
    value room = difference(m, constant(interval_end(bytes)), untagged(to));
    value overruns = both(m, starts_inside, below(m, room, size));
    if (is_string && member.is_certain) {
        char message[MESSAGE_BYTES];
        snprintf(message, sizeof message,
                 "%s writes past the %" PRIu64 "-byte array %.64s, inside the object %.64s",
                 machine_model_name(m), interval_size(bytes), member.name, wanted.variable);
        machine_check(m, FAULT_OUT_OF_BOUNDS_WRITE, overruns, message);
    }
    /* Where the input chooses the element, only the first has been looked at. */
    value is_long = below(m, constant(interval_size(bytes)), size);
    if (machine_may(m, either(m, overruns, both(m, negated(m, starts_inside), is_long))))
        note_assumption(ex, ASSUMED_MEMBERS_KEPT);
}

void check_string_in_member(machine *m, value to, value size) { check_member(m, to, size, true); }
void doubt_bytes_in_member(machine *m, value to, value size) { check_member(m, to, size, false); }
