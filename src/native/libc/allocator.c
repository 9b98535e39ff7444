/* malloc and its relatives, with symbolic sizes. */
#include "native/libc/allocator.h"

#include <errno.h>

#include "native/libc/scan.h"
#include "native/libc/tables.h"

static bool allocation_fails(machine *m, value size)
{
    if (machine_branch(m, below(m, constant(PTRDIFF_MAX), size)))
        return true;
    if (options_of(m)->alloc_may_fail)
        return !machine_branch(
            m, equals(m, 8, machine_outside_value(m, "allocation_fails", SX_U8), 0));
    path_note_assumption(m->path, "allocation succeeds");
    return false;
}

bool allocate_block(machine *m, value size, bool zeroed, value *block)
{
    if (allocation_fails(m, size)) {
        set_errno(m, ENOMEM);
        *block = constant(0);
        return false;
    }
    *block = machine_allocate(m, size, zeroed);
    return true;
}

static bool return_block(machine *m, value size, bool zeroed)
{
    value block;
    bool allocated = allocate_block(m, size, zeroed, &block);
    machine_set_result(m, block);
    return allocated;
}

static void model_malloc(machine *m) { return_block(m, machine_argument(m, 0), false); }

static void model_calloc(machine *m)
{
    return_block(m, saturated_product(m, machine_argument(m, 0), machine_argument(m, 1)), true);
}

static void model_free(machine *m) { machine_free(m, machine_argument(m, 0)); }

/* The block always moves, so that every stale pointer is caught. */
static void reallocate(machine *m, value old, value size)
{
    if (machine_branch(m, is_zero(m, old))) {
        return_block(m, size, false);
        return;
    }
    value old_size = machine_block_size(m, old), block = constant(0);
    if (machine_branch(m, is_zero(m, size))) {
        machine_free(m, old);
    } else if (allocate_block(m, size, false, &block)) {
        machine_copy(m, block, old, smaller(m, size, old_size));
        machine_free(m, old);
    }
    machine_set_result(m, block);
}

static void model_realloc(machine *m)
{
    reallocate(m, machine_argument(m, 0), machine_argument(m, 1));
}

static void model_reallocarray(machine *m)
{
    reallocate(m, machine_argument(m, 0),
               saturated_product(m, machine_argument(m, 1), machine_argument(m, 2)));
}

static void model_malloc_usable_size(machine *m)
{
    value block = machine_argument(m, 0);
    bool null = machine_branch(m, is_zero(m, block));
    machine_set_result(m, null ? constant(0) : machine_block_size(m, block));
}

static value is_power_of_two(machine *m, value x)
{
    value others = value_binary(m->pool, OP_AND, 64, x, plus(m, x, UINT64_MAX));
    return both(m, negated(m, is_zero(m, x)), is_zero(m, others));
}

static bool allocate_aligned(machine *m, value alignment, value size, value *block)
{
    if (!allocate_block(m, size, false, block))
        return false;
    value lowest_bit =
        value_binary(m->pool, OP_AND, 64, *block, difference(m, constant(0), *block));
    if (machine_branch(m, below(m, lowest_bit, alignment)))
        machine_give_up(m, "%s was asked for too large an alignment", machine_model_name(m));
    return true;
}

/* glibc rounds any other alignment up to a power of two. */
static void model_memalign(machine *m)
{
    value alignment = machine_argument(m, 0), block = constant(0);
    if (machine_branch(m, below(m, constant(SIZE_MAX / 2 + 1), alignment)))
        set_errno(m, EINVAL);
    else
        allocate_aligned(m, alignment, machine_argument(m, 1), &block);
    machine_set_result(m, block);
}

static void model_posix_memalign(machine *m)
{
    value alignment = machine_argument(m, 1), block;
    value valid = both(m, is_power_of_two(m, alignment),
                       negated(m, below(m, alignment, constant(sizeof(void *)))));
    int error = 0;
    if (!machine_branch(m, valid))
        error = EINVAL;
    else if (!allocate_aligned(m, alignment, machine_argument(m, 2), &block))
        error = ENOMEM;
    else
        machine_store(m, machine_argument(m, 0), sizeof(void *), block);
    return_int(m, constant(error));
}

static void duplicate(machine *m, value limit)
{
    value string = machine_argument(m, 0), block;
    value count = string_length(m, string, NARROW, limit);
    if (allocate_block(m, plus(m, count, 1), true, &block))
        machine_copy(m, block, string, count);
    machine_set_result(m, block);
}

static void model_strdup(machine *m) { duplicate(m, NO_LIMIT); }
static void model_strndup(machine *m) { duplicate(m, machine_argument(m, 1)); }

static _Noreturn void throw_bad_alloc(machine *m)
{
    machine_give_up(m, "operator new throws std::bad_alloc, and exceptions are not supported");
}

static void model_new(machine *m)
{
    if (!return_block(m, machine_argument(m, 0), false))
        throw_bad_alloc(m);
}

static void model_aligned_new(machine *m)
{
    value block;
    if (!allocate_aligned(m, machine_argument(m, 1), machine_argument(m, 0), &block))
        throw_bad_alloc(m);
    machine_set_result(m, block);
}

const model_entry allocator_models[] = {
    MODEL("malloc", model_malloc),
    MODEL("valloc", model_malloc),
    MODEL("calloc", model_calloc),
    MODEL("realloc", model_realloc),
    MODEL("reallocarray", model_reallocarray),
    MODEL("free", model_free),
    MODEL("malloc_usable_size", model_malloc_usable_size),
    MODEL("memalign", model_memalign),
    MODEL("aligned_alloc", model_memalign),
    MODEL("posix_memalign", model_posix_memalign),
    MODEL("strdup", model_strdup),
    MODEL("strndup", model_strndup),
    /* C++: new and new[], then delete and delete[]; plain, nothrow, sized and aligned. */
    MODEL("_Znwm", model_new),
    MODEL("_Znam", model_new),
    MODEL("_ZnwmRKSt9nothrow_t", model_malloc),
    MODEL("_ZnamRKSt9nothrow_t", model_malloc),
    MODEL("_ZnwmSt11align_val_t", model_aligned_new),
    MODEL("_ZnamSt11align_val_t", model_aligned_new),
    MODEL("_ZdlPv", model_free),
    MODEL("_ZdaPv", model_free),
    MODEL("_ZdlPvm", model_free),
    MODEL("_ZdaPvm", model_free),
    MODEL("_ZdlPvRKSt9nothrow_t", model_free),
    MODEL("_ZdaPvRKSt9nothrow_t", model_free),
    MODEL("_ZdlPvSt11align_val_t", model_free),
    MODEL("_ZdaPvSt11align_val_t", model_free),
    MODEL("_ZdlPvmSt11align_val_t", model_free),
    MODEL("_ZdaPvmSt11align_val_t", model_free),
    END_OF_MODELS,
};
