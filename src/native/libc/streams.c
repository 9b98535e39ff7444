#include "native/world/calls.h"

#include "native/libc/streams.h"

#include <limits.h>
#include <stdio.h>

#include "native/executor/executor.h"
#include "native/libc/scan.h"
#include "native/libc/tables.h"
#include "native/world/world.h"

#define POINTER_OF(stream, member)                                                                 \
    machine_load(m, plus(m, stream, offsetof(FILE, member)), WORD_BYTES)

value standard_output(machine *m) { return machine_load(m, host_address(&stdout), WORD_BYTES); }
static value standard_error(machine *m)
{
    return machine_load(m, host_address(&stderr), WORD_BYTES);
}

static bool is_stdout(machine *m, value stream)
{
    return machine_branch(m, equal(m, 64, stream, host_address(stdout)));
}

static value descriptor_of(machine *m, FILE *standard)
{
    return machine_load(m, host_address(&standard->_fileno), sizeof(int));
}

static bool leads_nowhere(machine *m, value stream)
{
    machine_check_access(m, stream, constant(1), USE_READ);
    FILE *standard = is_stdout(m, stream) ? stdout : stderr;
    return machine_branch(m, equal(m, 64, stream, host_address(standard))) &&
           world_drops_output(m, descriptor_of(m, standard));
}

bool drops_output(machine *m, value stream)
{
    bool is_dropped = leads_nowhere(m, stream);
    if (is_dropped)
        world_note_output(m, is_stdout(m, stream));
    return is_dropped;
}

bool drops_output_to(machine *m, value descriptor)
{
    bool is_dropped = world_drops_output(m, descriptor);
    if (is_dropped)
        world_note_output(m, false);
    return is_dropped;
}

value write_to_stream(machine *m, value stream, value bytes, value size)
{
    value written = machine_run_function(m, machine_c_library_symbol(m, "fwrite"),
                                         (value[]){bytes, constant(1), size, stream}, 4);
    return below(m, written, size);
}

value write_to_descriptor(machine *m, value descriptor, value bytes, value size)
{
    while (!machine_branch(m, is_zero(m, size))) {
        const value arguments[SYSTEM_CALL_ARGUMENTS] = {widened(m, descriptor), bytes, size};
        value count = world_system_call(m, SYS_write, arguments);
        if (is_failure(count)) {
            set_errno(m, (int)-count.bits);
            return constant(true);
        }
        bytes = sum(m, bytes, count);
        size = difference(m, size, count);
    }
    return constant(false);
}

static value flush_if_written(machine *m, value stream)
{
    if (!machine_branch(
            m, below(m, POINTER_OF(stream, _IO_write_base), POINTER_OF(stream, _IO_write_ptr))))
        return constant(false);
    value result = machine_run_function(m, machine_c_library_symbol(m, "fflush"), &stream, 1);
    return is_negative(m, 32, low_bits(m, result, 32));
}

/* A program's own allocator may cut it from one of the program's variables. */
static bool was_opened_on_path(machine *m, value stream)
{
    uint64_t address = machine_enumerate(m, stream);
    return among_objects(address) || role_at(executor_of(m), address) == MODULE_USER;
}

/* glibc lists the newest first, so the path's own come before the one that the host opened last. */
value flush_every_stream(machine *m)
{
    value list = machine_c_library_symbol(m, "_IO_list_all"), failed = constant(false);
    for (value stream = machine_load(m, list, WORD_BYTES); was_opened_on_path(m, stream);
         stream = POINTER_OF(stream, _chain))
        failed = either(m, failed, flush_if_written(m, stream));
    FILE *const standard[] = {stdout, stderr};
    for (size_t i = 0; i < COUNT_OF(standard); i++)
        if (!world_drops_output(m, descriptor_of(m, standard[i])))
            failed = either(m, failed, flush_if_written(m, host_address(standard[i])));
    return failed;
}

/* Whether the model goes on. If not, glibc's function runs in its place. */
static bool stands_in(machine *m, value stream)
{
    bool is_dropped = drops_output(m, stream);
    if (!is_dropped)
        machine_run_c_library(m);
    return is_dropped;
}

static value first_string_length(machine *m)
{
    return string_length(m, machine_argument(m, 0), NARROW, NO_LIMIT);
}

static void model_puts(machine *m)
{
    if (stands_in(m, standard_output(m)))
        machine_set_result(m, smaller(m, plus(m, first_string_length(m), 1), constant(INT_MAX)));
}

static void model_fputs(machine *m)
{
    if (!stands_in(m, machine_argument(m, 1)))
        return;
    first_string_length(m);
    machine_set_result(m, constant(1));
}

static void model_perror(machine *m)
{
    if (stands_in(m, standard_error(m)) && !machine_branch(m, is_zero(m, machine_argument(m, 0))))
        first_string_length(m);
}

static void put_byte(machine *m, value stream, unsigned index)
{
    if (stands_in(m, stream))
        return_int(m, low_bits(m, machine_argument(m, index), 8));
}

static void model_putchar(machine *m) { put_byte(m, standard_output(m), 0); }
static void model_fputc(machine *m) { put_byte(m, machine_argument(m, 1), 0); }

/* The inline putc_unlocked() calls this when the buffer is full. */
static void model_overflow(machine *m) { put_byte(m, machine_argument(m, 0), 1); }

static void model_fwrite(machine *m)
{
    value count = machine_argument(m, 2),
          size = saturated_product(m, machine_argument(m, 1), count);
    machine_check_access(m, machine_argument(m, 0), size, USE_READ);
    if (stands_in(m, machine_argument(m, 3)))
        machine_set_result(m, choose(m, is_zero(m, size), constant(0), count));
}

static void note_flush_of(machine *m, value stream)
{
    if (is_stdout(m, stream))
        world_note_flush(m);
}

static void model_fflush(machine *m)
{
    value stream = machine_argument(m, 0);
    if (machine_branch(m, is_zero(m, stream))) {
        world_note_flush(m);
        machine_set_result(m, choose(m, flush_every_stream(m), constant(UINT32_MAX), constant(0)));
    } else if (stands_in(m, stream)) {
        note_flush_of(m, stream);
        return_zero(m);
    }
}

static void model_fclose(machine *m)
{
    note_flush_of(m, machine_argument(m, 0));
    machine_run_c_library(m);
}

static void model_freopen(machine *m)
{
    note_flush_of(m, machine_argument(m, 2));
    machine_run_c_library(m);
}

static void model_setvbuf(machine *m)
{
    if (stands_in(m, machine_argument(m, 0)))
        machine_set_result(m, choose(m, between(m, 32, int_argument(m, 2), _IOFBF, _IONBF),
                                     constant(0), constant(UINT32_MAX)));
}

static void model_setbuf(machine *m) { stands_in(m, machine_argument(m, 0)); }

const model_entry stream_models[] = {
    MODEL("puts", model_puts),
    MODEL("fputs", model_fputs),
    MODEL("fputs_unlocked", model_fputs),
    MODEL("perror", model_perror),
    MODEL("putchar", model_putchar),
    MODEL("putchar_unlocked", model_putchar),
    MODEL("fputc", model_fputc),
    MODEL("fputc_unlocked", model_fputc),
    MODEL("putc", model_fputc),
    MODEL("putc_unlocked", model_fputc),
    MODEL("__overflow", model_overflow),
    MODEL("fwrite", model_fwrite),
    MODEL("fwrite_unlocked", model_fwrite),
    MODEL("fflush", model_fflush),
    MODEL("fflush_unlocked", model_fflush),
    MODEL("fclose", model_fclose),
    MODEL("freopen", model_freopen),
    MODEL("freopen64", model_freopen),
    MODEL("setvbuf", model_setvbuf),
    MODEL("setbuf", model_setbuf),
    END_OF_MODELS,
};
