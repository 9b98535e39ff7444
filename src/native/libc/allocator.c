/* malloc and its relatives, with symbolic sizes. */
#include "native/libc/allocator.h"

#include <errno.h>

#include "native/layout.h"
#include "native/libc/exceptions.h"
#include "native/libc/own_allocator.h"
#include "native/libc/scan.h"
#include "native/libc/tables.h"

/* No process has room for 2^47 bytes. Between that and the largest block that the engine can place,
 * Linux refuses whatever exceeds its memory and swap, unless it was told to overcommit. */
static bool is_too_large(machine *m, value size)
{
    if (!machine_branch(m, below(m, constant(LARGEST_ADDRESSABLE), size)))
        return false;
    if (machine_may(m, below(m, size, constant(HOST_END))))
        path_note_assumption(m->path, "an allocation of more than 512 GiB fails");
    return true;
}

static bool allocation_fails(machine *m, value size)
{
    if (is_too_large(m, size))
        return true;
    if (options_of(m)->alloc_may_fail && !machine_world_is_fixed(m))
        return !machine_branch(
            m, equals(m, 8, machine_outside_value(m, "allocation_fails", SX_U8), 0));
    path_note_assumption(m->path, "allocation succeeds");
    return false;
}

static bool allocate_by(machine *m, allocator_kind maker, value size, bool zeroed, value *block)
{
    if (allocation_fails(m, size)) {
        set_errno(m, ENOMEM);
        *block = constant(0);
        return false;
    }
    *block = machine_allocate_by(m, maker, size, zeroed);
    return true;
}

bool allocate_block(machine *m, value size, bool zeroed, value *block)
{
    if (!run_own_allocator(m, "malloc", (value[3]){size}, block))
        return allocate_by(m, BY_MALLOC, size, zeroed, block);
    if (machine_branch(m, is_zero(m, *block)))
        return false;
    if (zeroed)
        machine_fill(m, *block, constant(0), size);
    return true;
}

static void return_block(machine *m, value size, bool zeroed)
{
    value block;
    allocate_by(m, BY_MALLOC, size, zeroed, &block);
    machine_set_result(m, block);
}

/* Passes the call on to the program's own allocator, if it has one. */
static bool delegates(machine *m)
{
    const value arguments[] = {abi_argument(m, 0), abi_argument(m, 1), abi_argument(m, 2)};
    value result;
    if (!run_own_allocator(m, machine_model_name(m), arguments, &result))
        return false;
    machine_set_result(m, result);
    return true;
}

static void model_malloc(machine *m)
{
    if (!delegates(m))
        return_block(m, machine_argument(m, 0), false);
}

static void model_calloc(machine *m)
{
    if (!delegates(m))
        return_block(m, saturated_product(m, machine_argument(m, 0), machine_argument(m, 1)), true);
}

static void model_free(machine *m)
{
    if (!delegates(m))
        machine_free(m, machine_argument(m, 0));
}

/* The block always moves, so that every stale pointer is caught. */
static void reallocate(machine *m, value old, value size)
{
    value block = constant(0);
    if (run_own_allocator(m, "realloc", (value[3]){old, size}, &block)) {
        machine_set_result(m, block);
        return;
    }
    if (machine_branch(m, is_zero(m, old))) {
        return_block(m, size, false);
        return;
    }
    value old_size = machine_block_size(m, old);
    if (machine_branch(m, is_zero(m, size))) {
        machine_free(m, old);
    } else if (allocate_by(m, BY_MALLOC, size, false, &block)) {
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

static bool allocate_aligned(machine *m, allocator_kind maker, value alignment, value size,
                             value *block)
{
    if (!allocate_by(m, maker, size, false, block))
        return false;
    value lowest_bit =
        value_binary(m->pool, OP_AND, 64, *block, difference(m, constant(0), *block));
    if (machine_branch(m, below(m, lowest_bit, alignment)))
        machine_give_up(m, "%s was asked for too large an alignment",
                        maker == BY_MALLOC ? machine_model_name(m) : "operator new");
    return true;
}

/* glibc rounds any other alignment up to a power of two. */
static void model_memalign(machine *m)
{
    value alignment = machine_argument(m, 0), block = constant(0);
    if (machine_branch(m, below(m, constant(SIZE_MAX / 2 + 1), alignment)))
        set_errno(m, EINVAL);
    else
        allocate_aligned(m, BY_MALLOC, alignment, machine_argument(m, 1), &block);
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
    else if (!allocate_aligned(m, BY_MALLOC, alignment, machine_argument(m, 2), &block))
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

/* A program's own operator new may take its blocks from malloc(), and leave them to the library's
 * operator delete, or the other way round. */
static allocator_kind paired_as(machine *m, allocator_kind maker)
{
    if (!has_own_operators(m))
        return maker;
    path_note_assumption(m->path, "the program's own operators new and delete are paired rightly");
    return BY_MALLOC;
}

static void operator_new(machine *m, allocator_kind maker)
{
    if (delegates(m))
        return;
    value size = machine_argument(m, 0), block;
    if (maker == BY_ALIGNED_NEW || maker == BY_ALIGNED_NEW_ARRAY)
        allocate_aligned(m, paired_as(m, maker), machine_argument(m, 1), size, &block);
    else
        allocate_by(m, paired_as(m, maker), size, false, &block);
    machine_set_result(m, block);
}

static void throwing_new(machine *m, allocator_kind maker)
{
    for (operator_new(m, maker); machine_branch(m, is_zero(m, machine_result(m)));
         operator_new(m, maker))
        handle_failed_new(m);
}

static void operator_delete(machine *m, allocator_kind maker, bool is_sized)
{
    if (delegates(m))
        return;
    value size = abi_argument(m, 1);
    machine_free_by(m, paired_as(m, maker), machine_argument(m, 0), is_sized ? &size : NULL);
}

#define DEFINE_OPERATORS(form, maker)                                                              \
    static void new_##form(machine *m) { throwing_new(m, maker); }                                 \
    static void delete_##form(machine *m) { operator_delete(m, maker, false); }                    \
    static void delete_sized_##form(machine *m) { operator_delete(m, maker, true); }

DEFINE_OPERATORS(object, BY_NEW)
DEFINE_OPERATORS(array, BY_NEW_ARRAY)
DEFINE_OPERATORS(aligned_object, BY_ALIGNED_NEW)
DEFINE_OPERATORS(aligned_array, BY_ALIGNED_NEW_ARRAY)

static void new_nothrow_object(machine *m) { operator_new(m, BY_NEW); }
static void new_nothrow_array(machine *m) { operator_new(m, BY_NEW_ARRAY); }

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
    MODEL("_Znwm", new_object),
    MODEL("_Znam", new_array),
    MODEL("_ZnwmRKSt9nothrow_t", new_nothrow_object),
    MODEL("_ZnamRKSt9nothrow_t", new_nothrow_array),
    MODEL("_ZnwmSt11align_val_t", new_aligned_object),
    MODEL("_ZnamSt11align_val_t", new_aligned_array),
    MODEL("_ZdlPv", delete_object),
    MODEL("_ZdaPv", delete_array),
    MODEL("_ZdlPvm", delete_sized_object),
    MODEL("_ZdaPvm", delete_sized_array),
    MODEL("_ZdlPvRKSt9nothrow_t", delete_object),
    MODEL("_ZdaPvRKSt9nothrow_t", delete_array),
    MODEL("_ZdlPvSt11align_val_t", delete_aligned_object),
    MODEL("_ZdaPvSt11align_val_t", delete_aligned_array),
    MODEL("_ZdlPvmSt11align_val_t", delete_sized_aligned_object),
    MODEL("_ZdaPvmSt11align_val_t", delete_sized_aligned_array),
    END_OF_MODELS,
};
