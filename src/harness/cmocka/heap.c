/* test_malloc() and its relatives. The engine's exact bounds take the place of cmocka's guard
 * bytes, and a new block is unwritten where cmocka would fill it with a pattern. */
#include "harness/cmocka/models.h"
#include "native/layout.h"

enum { AGE, POINTER, FILE_NAME, LINE, FIELD_COUNT };
enum { FREED, OF_THIS_STAGE, OF_THE_SET_UP };

static record_list open_blocks(machine *m)
{
    return record_list_open(m, "blocks from test_malloc()", FIELD_COUNT);
}

/* cmocka fails the test rather than return null. */
static value allocate(machine *m, value size, bool zeroed, source_line where)
{
    fail_if(m, where, below(m, constant(PTRDIFF_MAX), size),
            "test_malloc() is asked for more than PTRDIFF_MAX bytes");
    path_note_assumption(m->path, "allocation succeeds");
    value block = machine_allocate(m, size, zeroed);
    record_list blocks = open_blocks(m);
    record_append(&blocks, (value[]){constant(OF_THIS_STAGE), block, where.file, where.line});
    return block;
}

static void release(machine *m, value block, source_line where)
{
    machine_free(m, block);
    record_list blocks = open_blocks(m);
    uint64_t first = record_first_live(&blocks);
    for (uint64_t i = record_count(&blocks); i-- > first;) {
        take_step(m);
        if (record_number(&blocks, i, AGE) != FREED &&
            machine_branch(m, equal(m, 64, block, record_get(&blocks, i, POINTER)))) {
            record_set(&blocks, i, AGE, constant(FREED));
            return;
        }
    }
    /* What is left is null, a block from before the run, or one from malloc(). */
    fail_if(m, where, constant(among_objects(machine_enumerate(m, block))),
            "test_free() is given a block that test_malloc() did not make");
}

static void test_malloc(machine *m)
{
    machine_set_result(m, allocate(m, machine_argument(m, 0), false, source_line_at(m, 1)));
}

/* Where the product overflows, cmocka itself decides: it returns null since 1.1.8, and before that
 * gave the wrapped size to test_malloc(). */
static void test_calloc(machine *m)
{
    value count = machine_argument(m, 0), each = machine_argument(m, 1);
    value size = value_binary(m->pool, OP_MUL, 64, count, each);
    if (machine_branch(m, negated(m, equal(m, 64, size, saturated_product(m, count, each)))))
        machine_run_original(m);
    else
        machine_set_result(m, allocate(m, size, true, source_line_at(m, 2)));
}

static void test_free(machine *m) { release(m, machine_argument(m, 0), source_line_at(m, 1)); }

static void test_realloc(machine *m)
{
    value old = machine_argument(m, 0), size = machine_argument(m, 1), block = constant(0);
    source_line where = source_line_at(m, 2);
    if (machine_branch(m, is_zero(m, old))) {
        block = allocate(m, size, false, where);
    } else if (!machine_branch(m, is_zero(m, size))) {
        value kept = smaller(m, size, machine_block_size(m, old));
        block = allocate(m, size, false, where);
        machine_copy(m, block, old, kept);
    }
    release(m, old, where);
    machine_set_result(m, block);
}

void cmocka_check_blocks(machine *m, sx_test_stage ended)
{
    record_list blocks = open_blocks(m);
    for (uint64_t i = record_first_live(&blocks), count = record_count(&blocks); i < count; i++) {
        uint64_t age = record_number(&blocks, i, AGE);
        if (age == FREED || (age == OF_THE_SET_UP && ended != SX_STAGE_TEAR_DOWN))
            continue;
        if (ended == SX_STAGE_SET_UP) {
            record_set(&blocks, i, AGE, constant(OF_THE_SET_UP));
            continue;
        }
        /* Unlike other leaks, it fails the test whatever the options. */
        check leak = {.fails = TERM_TRUE,
                      .own_kind = fault_kind_name(FAULT_LEAK),
                      .message = "this block from test_malloc() is never freed"};
        source_line where = {record_get(&blocks, i, FILE_NAME), record_get(&blocks, i, LINE), true};
        check_at(m, where, &leak);
    }
}

const model_entry cmocka_heap_models[] = {
    MODEL("_test_malloc", test_malloc),
    MODEL("_test_calloc", test_calloc),
    MODEL("_test_realloc", test_realloc),
    MODEL("_test_free", test_free),
    END_OF_MODELS,
};
