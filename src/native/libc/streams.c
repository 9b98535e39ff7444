#include "native/libc/streams.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "native/libc/scan.h"
#include "native/libc/tables.h"

value output_mark(machine *m) { return machine_static(m, "printed", 1); }

/* Printing is not noted as an effect: nothing that follows can depend on it, and the faults that
 * come after a message are the very ones to confirm by a real call. */
static void use_output(machine *m, value standard)
{
    if (!machine_branch(m, standard))
        machine_give_up(m, "%s uses a file, and only stdout and stderr are modelled",
                        machine_model_name(m));
    path_note_assumption(m->path, "writing to stdout and stderr succeeds");
    machine_store(m, output_mark(m), 1, constant(1));
}

void use_stream(machine *m, value stream)
{
    machine_check_access(m, stream, constant(1), USE_READ);
    use_output(m, either(m, equal(m, 64, stream, host_address(stdout)),
                         equal(m, 64, stream, host_address(stderr))));
}

void use_descriptor(machine *m, value descriptor)
{
    use_output(m, between(m, 32, descriptor, STDOUT_FILENO, STDERR_FILENO));
}

void use_standard_output(machine *m)
{
    use_stream(m, machine_load(m, host_address(&stdout), sizeof(FILE *)));
}

static value first_string_length(machine *m)
{
    return string_length(m, machine_argument(m, 0), NARROW, NO_LIMIT);
}

static void model_puts(machine *m)
{
    value size = plus(m, first_string_length(m), 1);
    use_standard_output(m);
    machine_set_result(m, smaller(m, size, constant(INT_MAX)));
}

static void model_fputs(machine *m)
{
    first_string_length(m);
    use_stream(m, machine_argument(m, 1));
    machine_set_result(m, constant(1));
}

static void model_perror(machine *m)
{
    if (!machine_branch(m, is_zero(m, machine_argument(m, 0))))
        first_string_length(m);
    use_stream(m, machine_load(m, host_address(&stderr), sizeof(FILE *)));
}

static void return_byte(machine *m, unsigned index)
{
    return_int(m, low_bits(m, machine_argument(m, index), 8));
}

static void model_putchar(machine *m)
{
    use_standard_output(m);
    return_byte(m, 0);
}

static void model_fputc(machine *m)
{
    use_stream(m, machine_argument(m, 1));
    return_byte(m, 0);
}

/* The inline putc_unlocked() calls this when the buffer is full. */
static void model_overflow(machine *m)
{
    use_stream(m, machine_argument(m, 0));
    return_byte(m, 1);
}

static void model_fwrite(machine *m)
{
    value count = machine_argument(m, 2),
          size = saturated_product(m, machine_argument(m, 1), count);
    machine_check_access(m, machine_argument(m, 0), size, USE_READ);
    use_stream(m, machine_argument(m, 3));
    machine_set_result(m, choose(m, is_zero(m, size), constant(0), count));
}

static void model_write(machine *m)
{
    use_descriptor(m, int_argument(m, 0));
    machine_check_access(m, machine_argument(m, 1), machine_argument(m, 2), USE_READ);
    machine_set_result(m, machine_argument(m, 2));
}

static void model_fflush(machine *m)
{
    value stream = machine_argument(m, 0);
    if (!machine_branch(m, is_zero(m, stream)))
        use_stream(m, stream);
    return_zero(m);
}

static void model_setvbuf(machine *m)
{
    use_stream(m, machine_argument(m, 0));
    machine_set_result(m, choose(m, between(m, 32, int_argument(m, 2), _IOFBF, _IONBF), constant(0),
                                 constant(UINT32_MAX)));
}

static void model_setbuf(machine *m) { use_stream(m, machine_argument(m, 0)); }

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
    MODEL("write", model_write),
    MODEL("fflush", model_fflush),
    MODEL("fflush_unlocked", model_fflush),
    MODEL("setvbuf", model_setvbuf),
    MODEL("setbuf", model_setbuf),
    END_OF_MODELS,
};
