/* Random numbers. Each is a new input, except that a generator which the path has seeded with a
 * constant gives its real sequence: code may rely on that being the same every time. */
#include "native/image/gnu.h"

#include <errno.h>
#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "native/libc/call.h"
#include "native/libc/sequences.h"
#include "native/libc/tables.h"
#include "path/merge.h"
#include "path/seed.h"

enum { WORD = 8, MOST_RANDOM_BYTES = 4096, MOST_ENTROPY_BYTES = 256, STATE_BITS = 48 };

#define RAND_SEQUENCES "sequences of rand"
#define RAND48_SEQUENCES "sequences of rand48"

enum { TABLE_BYTES = 128 }; /* which selects the generator that rand() uses */

/* The state of rand(), which the path keeps for glibc's reentrant functions. */
typedef struct {
    struct random_data data;
    int32_t table[TABLE_BYTES / sizeof(int32_t)];
    int32_t drawn;
    bool seeded;
} generator;

static value generator_field(machine *m, size_t offset)
{
    return plus(m, machine_static(m, "rand", sizeof(generator)), offset);
}

static value random_bits(machine *m, unsigned count)
{
    value number =
        widened(m, machine_outside_value(m, machine_model_name(m), count > 32 ? SX_U64 : SX_U32));
    machine_assume(m, between(m, 64, number, 0, low_mask(count)));
    return widened(m, low_bits(m, number, count));
}

/* A replay has only constants, and must draw as the run that it repeats did. So a symbolic seed
 * leaves an input behind, by which the replay knows it. */
static bool seed_is_known(machine *m, value number)
{
    static const char marker[] = "arbitrary_sequence";
    const seed *followed = m->path->seed;
    bool marked = followed && followed->parts_dealt < input_part_count(followed->input) &&
                  strncmp(input_part_at(followed->input, followed->parts_dealt).name, marker,
                          strlen(marker)) == 0;
    if (is_constant(number) && !marked)
        return true;
    path_regrets_merging(m->path);
    machine_outside_value(m, marker, SX_U8);
    return false;
}

static void model_srand(machine *m)
{
    value number = int_argument(m, 0);
    bool known = seed_is_known(m, number);
    machine_store(m, generator_field(m, offsetof(generator, seeded)), 1, constant(known));
    /* glibc takes the seed 0 for 1. */
    sequence_start(m, RAND_SEQUENCES,
                   value_ite(m->pool, 32, equals(m, 32, number, 0), constant(1), number), known);
    if (!known)
        return;
    value arguments[] = {number, generator_field(m, offsetof(generator, table)),
                         constant(TABLE_BYTES), generator_field(m, offsetof(generator, data))};
    machine_run_function(m, constant((uintptr_t)initstate_r), arguments, COUNT_OF(arguments));
}

static value draw_real(machine *m)
{
    value arguments[] = {generator_field(m, offsetof(generator, data)),
                         generator_field(m, offsetof(generator, drawn))};
    machine_run_function(m, constant((uintptr_t)random_r), arguments, COUNT_OF(arguments));
    return widened(m, machine_load(m, arguments[1], sizeof(int32_t)));
}

static void model_rand(machine *m)
{
    value seeded = machine_load(m, generator_field(m, offsetof(generator, seeded)), 1);
    value number = machine_enumerate(m, seeded) ? draw_real(m) : random_bits(m, 31);
    sequence_extend(m, RAND_SEQUENCES, number, 31);
    machine_set_result(m, number);
}

/* The state of the rand48 family, with this bit set once it is known. */
#define SEEDED (UINT64_C(1) << STATE_BITS)

static value congruential_state(machine *m) { return machine_static(m, "rand48", WORD); }

static void model_srand48(machine *m)
{
    value number = int_argument(m, 0);
    bool known = seed_is_known(m, number);
    machine_store(m, congruential_state(m), WORD,
                  constant(known ? SEEDED | number.bits << 16 | 0x330e : 0));
    sequence_start(m, RAND48_SEQUENCES, number, known);
}

/* The top bits of the next state, by POSIX's recurrence. */
static value step48(machine *m, unsigned count)
{
    uint64_t state = machine_enumerate(m, machine_load(m, congruential_state(m), WORD));
    if (!(state & SEEDED))
        return random_bits(m, count);
    state = (state * UINT64_C(0x5deece66d) + 11) & low_mask(STATE_BITS);
    machine_store(m, congruential_state(m), WORD, constant(SEEDED | state));
    return constant(state >> (STATE_BITS - count));
}

static value draw48(machine *m, unsigned count)
{
    value number = step48(m, count);
    sequence_extend(m, RAND48_SEQUENCES, number, count);
    return number;
}

static void model_lrand48(machine *m) { machine_set_result(m, draw48(m, 31)); }

static void model_mrand48(machine *m)
{
    machine_set_result(m, sign_extended(m, low_bits(m, draw48(m, 32), 32), 32));
}

/* The double that is the state over 2^48. Its leading one is added into the exponent. */
static void model_drand48(machine *m)
{
    enum { FRACTION_BITS = DBL_MANT_DIG - 1, BIAS = DBL_MAX_EXP - 1 };
    value state = draw48(m, STATE_BITS), bits = constant(0);
    for (unsigned top = 0; top < STATE_BITS; top++) {
        value shifted = value_binary(m->pool, OP_SHL, 64, state, constant(FRACTION_BITS - top));
        uint64_t exponent = BIAS - STATE_BITS + top - 1;
        bits = choose(m, value_extract(m->pool, state, top, 1),
                      plus(m, shifted, exponent << FRACTION_BITS), bits);
    }
    abi_set_float_result(m, bits);
}

static void model_arc4random(machine *m) { machine_set_result(m, random_bits(m, 32)); }

static void model_arc4random_uniform(machine *m)
{
    value bound = widened(m, int_argument(m, 0)), number = random_bits(m, 32);
    machine_assume(m, either(m, below(m, number, bound), is_zero(m, number)));
    machine_set_result(m, number);
}

static void model_arc4random_buf(machine *m)
{
    value to = machine_argument(m, 0), size = machine_argument(m, 1);
    machine_check_access(m, to, size, USE_WRITE);
    if (machine_branch(m, below(m, constant(MOST_RANDOM_BYTES), size)))
        machine_give_up(m, "%s was asked for more than %d bytes", machine_model_name(m),
                        MOST_RANDOM_BYTES);
    for (uint64_t count = machine_enumerate(m, size), done = 0, step; done < count; done += step) {
        step = count - done >= WORD ? WORD : 1;
        machine_store(
            m, plus(m, to, done), step,
            machine_outside_value(m, machine_model_name(m), step == WORD ? SX_U64 : SX_U8));
    }
}

static void fill_from_kernel(machine *m)
{
    path_note_assumption(m->path, "the kernel supplies all the random bytes that are asked for");
    model_arc4random_buf(m);
}

static void model_getrandom(machine *m)
{
    fill_from_kernel(m);
    machine_set_result(m, machine_argument(m, 1));
}

static void model_getentropy(machine *m)
{
    bool too_many =
        machine_branch(m, below(m, constant(MOST_ENTROPY_BYTES), machine_argument(m, 1)));
    if (too_many)
        set_errno(m, EIO);
    else
        fill_from_kernel(m);
    machine_set_result(m, constant(too_many ? UINT32_MAX : 0));
}

const model_entry randomness_models[] = {
    MODEL("srand", model_srand),
    MODEL("srandom", model_srand),
    MODEL("rand", model_rand),
    MODEL("random", model_rand),
    MODEL("srand48", model_srand48),
    MODEL("lrand48", model_lrand48),
    MODEL("mrand48", model_mrand48),
    MODEL("drand48", model_drand48),
    MODEL("arc4random", model_arc4random),
    MODEL("arc4random_uniform", model_arc4random_uniform),
    MODEL("arc4random_buf", model_arc4random_buf),
    MODEL("getrandom", model_getrandom),
    MODEL("getentropy", model_getentropy),
    END_OF_MODELS,
};
