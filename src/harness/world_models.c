/* The inputs that a property gives to its path's outside world. */
#include <stdio.h>
#include <string.h>

#include "harness/models.h"
#include "harness/real_run.h"
#include "native/libc/call.h"
#include "native/world/world.h"
#include "path/inputs.h"
#include "path/seed.h"
#include "support/size_limits.h"

typedef struct {
    value data, size;
} new_input;

/* The bounds on its size are the argument at `index` and the next. */
static new_input input_sized_by(machine *m, const char *name, unsigned index)
{
    uint64_t least = machine_enumerate(m, machine_argument(m, index));
    uint64_t most = machine_enumerate(m, machine_argument(m, index + 1));
    machine_assume(m, constant(least <= most));
    if (most > LARGEST_INPUT)
        machine_give_up(m, "an input is above the limit of 1 GiB");
    tagged data = path_input_object(m->path, name, least, most);
    machine_assume(m, constant(path_alive(m->path)));
    const memory *objects = &m->path->now.memory;
    return (new_input){
        value_of_tagged(m->pool, data),
        value_of(m->pool, memory_object(objects, memory_object_count(objects))->size)};
}

/* A path for each length, so that the terminator and the object's end are constants. */
void any_string_model(machine *m)
{
    const char *name = name_argument(m);
    new_input bytes = input_sized_by(m, name, 1);
    uint64_t length = machine_enumerate(m, bytes.size);
    value string = machine_add_object(m, name, constant(length + 1));
    for (uint64_t i = 0; i < length; i++) {
        take_step(m);
        value byte = machine_load(m, plus(m, bytes.data, i), 1);
        /* A replay takes the string as it is, as a real call does. A guess is one of the inputs. */
        if (!is_constant(byte) || seed_is_guess(m->path->seed))
            machine_assume(m, negated(m, equals(m, 8, byte, 0)));
        machine_store(m, plus(m, string, i), 1, byte);
    }
    machine_set_result(m, string);
}

void any_file_model(machine *m)
{
    const char *name = name_argument(m);
    char *input = machine_scratch(m, LONGEST_NAME + 1);
    if (snprintf(input, LONGEST_NAME + 1, FILE_INPUT_PREFIX "%s", name) > LONGEST_NAME)
        machine_give_up(m, "an input's name is longer than %d bytes", LONGEST_NAME);
    new_input contents = input_sized_by(m, input, 1);
    int error = world_add_file(m, machine_argument(m, 0), contents.data, contents.size);
    if (error)
        machine_give_up(m, "no file can be called \"%s\": %s", excerpt_of(name).text,
                        strerror(error));
    machine_set_result(m, machine_argument(m, 0));
}

#define IN_STREAM(member) plus(m, stream, offsetof(FILE, member))

/* The stream may hold what the host had read, or know where that ended. */
static void reset_stream(machine *m, value stream)
{
    value flags = machine_load(m, IN_STREAM(_flags), sizeof(int));
    value kept = constant(~(uint32_t)(_IO_EOF_SEEN | _IO_ERR_SEEN));
    machine_store(m, IN_STREAM(_flags), sizeof(int),
                  value_binary(m->pool, OP_AND, 32, flags, kept));
    machine_store(m, IN_STREAM(_offset), sizeof(int64_t), constant(UINT64_MAX));
    machine_store(m, IN_STREAM(_IO_read_end), sizeof(char *),
                  machine_load(m, IN_STREAM(_IO_read_ptr), sizeof(char *)));
}

void any_standard_input_model(machine *m)
{
    new_input contents = input_sized_by(m, STANDARD_INPUT, 0);
    world_set_standard_input(m, contents.data, contents.size);
    reset_stream(m, machine_load(m, host_address(&stdin), sizeof(FILE *)));
}

void any_packet_model(machine *m)
{
    new_input contents = input_sized_by(m, PACKET_INPUT, 0);
    world_add_packet(m, contents.data, contents.size);
}
