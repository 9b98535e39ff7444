/* cmocka's mocks: queues of results, of expected parameters, and of expected calls. */
#include <stdio.h>
#include <string.h>

#include "harness/cmocka/models.h"
#include "support/hash.h"

/* An output is what will_set_parameter() queues. */
typedef enum { QUEUED_RESULT, QUEUED_OUTPUT, QUEUED_PARAMETER, QUEUED_CALL } queued_kind;

static bool names_parameter(queued_kind kind)
{
    return kind == QUEUED_OUTPUT || kind == QUEUED_PARAMETER;
}

enum {
    USES, /* that are left, or one of the two below */
    KIND,
    KEY, /* a hash of the function's name and the parameter's */
    FUNCTION,
    PARAMETER,
    FILE_NAME,
    LINE,
    RULE_KIND,
    INVERTED,
    OPERANDS,                              /* a result and its type's name, or null */
    OWNED = OPERANDS + MOST_RULE_OPERANDS, /* a block to free with the record, or null */
    FIELD_COUNT
};

enum { AT_LEAST_ONE_USE = -1, ANY_USES = -2 };

static record_list open_queue(machine *m)
{
    return record_list_open(m, "mocks and expectations", FIELD_COUNT);
}

static int64_t uses_of(const record_list *queue, uint64_t index)
{
    return (int64_t)record_number(queue, index, USES);
}

/* The function's name is always the first argument, and a parameter's the second. */
static uint64_t key_of_call(machine *m, queued_kind kind)
{
    uint64_t key = hash_join(kind, hash_string(macro_text(m, machine_argument(m, 0))));
    if (names_parameter(kind))
        key = hash_join(key, hash_string(macro_text(m, machine_argument(m, 1))));
    return key;
}

static source_line line_of_call(machine *m, queued_kind kind)
{
    return source_line_at(m, names_parameter(kind) ? 2 : 1);
}

static void enqueue(machine *m, queued_kind kind, rule r, value owned, unsigned uses_argument)
{
    source_line where = line_of_call(m, kind);
    int32_t uses = (int32_t)machine_enumerate(m, int_argument(m, uses_argument));
    /* A result must have a count. A parameter's count of 0 is never used up. */
    fail_if(m, where, constant(uses == 0 && kind != QUEUED_PARAMETER), "a mock's count is 0");
    value fields[FIELD_COUNT] = {
        [USES] = constant((uint64_t)(int64_t)(uses ? uses : INT32_MAX)),
        [KIND] = constant(kind),
        [KEY] = constant(key_of_call(m, kind)),
        [FUNCTION] = machine_argument(m, 0),
        [PARAMETER] = names_parameter(kind) ? machine_argument(m, 1) : constant(0),
        [FILE_NAME] = where.file,
        [LINE] = where.line,
        [RULE_KIND] = constant(r.kind),
        [INVERTED] = constant(r.inverted),
        [OPERANDS] = r.operands[0],
        [OPERANDS + 1] = r.operands[1],
        [OWNED] = owned,
    };
    record_list queue = open_queue(m);
    record_append(&queue, fields);
}

static void drop(const record_list *queue, uint64_t index)
{
    record_set(queue, index, USES, constant(0));
    value owned = record_get(queue, index, OWNED);
    if (!is_true(is_zero(queue->machine, owned)))
        machine_free(queue->machine, owned);
}

static void use(const record_list *queue, uint64_t index)
{
    int64_t uses = uses_of(queue, index);
    if (uses == 1)
        drop(queue, index);
    else if (uses > ANY_USES)
        record_set(queue, index, USES, constant((uint64_t)(uses - 1)));
}

/* The first live record whose field is `wanted`, at `from` or later; else the count. */
static uint64_t find(const record_list *queue, uint64_t from, size_t field, uint64_t wanted)
{
    uint64_t count = record_count(queue);
    for (; from < count; from++) {
        take_step(queue->machine);
        if (record_number(queue, from, field) == wanted && uses_of(queue, from) != 0)
            break;
    }
    return from;
}

static const char *text_of(const record_list *queue, uint64_t index, size_t field)
{
    return macro_text(queue->machine, record_get(queue, index, field));
}

static void will_return(machine *m)
{
    enqueue(m, QUEUED_RESULT, (rule){.operands = {machine_argument(m, 3)}}, constant(0), 4);
}

static void will_give_typed(machine *m, queued_kind kind, unsigned type_argument)
{
    rule r = {
        .operands = {machine_argument(m, type_argument + 1), machine_argument(m, type_argument)}};
    enqueue(m, kind, r, constant(0), type_argument + 2);
}

static void will_return_typed(machine *m) { will_give_typed(m, QUEUED_RESULT, 3); }
static void will_set_parameter(machine *m) { will_give_typed(m, QUEUED_OUTPUT, 4); }

static uint64_t find_for_call(const record_list *queue, queued_kind kind)
{
    return find(queue, record_first_live(queue), KEY, key_of_call(queue->machine, kind));
}

/* A null type accepts any value, and a value with no type is accepted by no other. */
static void give(machine *m, queued_kind kind, value type)
{
    record_list queue = open_queue(m);
    source_line where = line_of_call(m, kind);
    uint64_t found = find_for_call(&queue, kind);
    if (found == record_count(&queue))
        fail_if(m, where, constant(true),
                kind == QUEUED_RESULT ? "mock() in %s has no value from will_return()"
                                      : "mock_parameter() in %s has no value",
                macro_text(m, machine_argument(m, 0)));
    if (!machine_branch(m, is_zero(m, type))) {
        bool is_typed = !machine_branch(m, is_zero(m, record_get(&queue, found, OPERANDS + 1)));
        const char *given = is_typed ? text_of(&queue, found, OPERANDS + 1) : "none";
        const char *wanted = macro_text(m, type);
        fail_if(m, where, constant(!is_typed || strcmp(given, wanted) != 0),
                "the mock wants the type %s, and its value has %s", wanted, given);
    }
    machine_set_result(m, record_get(&queue, found, OPERANDS));
    use(&queue, found);
}

static void mock(machine *m) { give(m, QUEUED_RESULT, constant(0)); }
static void mock_typed(machine *m) { give(m, QUEUED_RESULT, machine_argument(m, 3)); }
static void mock_parameter(machine *m) { give(m, QUEUED_OUTPUT, machine_argument(m, 4)); }

static void has_mock(machine *m)
{
    record_list queue = open_queue(m);
    bool has = !machine_branch(m, is_zero(m, machine_argument(m, 0))) &&
               find_for_call(&queue, QUEUED_RESULT) < record_count(&queue);
    machine_set_result(m, constant(has));
}

/* An expectation of a floating-point number is executed, and comes back as one with a check
 * function. Until it has, this is set: a build that inlines that call would put it in cmocka's own
 * queue. */
static value awaited_float(machine *m) { return machine_static(m, "an expected float", 1); }

static void require_floats_queued(machine *m)
{
    if (machine_enumerate(m, machine_load(m, awaited_float(m), 1)))
        machine_give_up(m, "this build of cmocka queues expectations of floating-point numbers "
                           "where they cannot be seen");
}

static void expect_float(machine *m)
{
    require_floats_queued(m);
    machine_store(m, awaited_float(m), 1, constant(true));
    machine_run_original(m);
}

/* As in cmocka, a set or a block is copied at once, and a string is not. */
static value copy_operand(machine *m, rule *r)
{
    value size = times(m, r->operands[1], r->kind == RULE_SET ? sizeof(uint64_t) : 1);
    fail_if(m, line_of_call(m, QUEUED_PARAMETER), is_zero(m, size), "%s() is given nothing",
            machine_model_name(m) + 1);
    machine_check_access(m, r->operands[0], size, USE_READ);
    value copy = machine_allocate(m, size, false);
    machine_copy(m, copy, r->operands[0], size);
    return r->operands[0] = copy;
}

static void expect(machine *m)
{
    unsigned next = 4;
    rule r = rule_of_model(m, &next);
    value owned = constant(0);
    if (r.kind == RULE_CUSTOM && !is_true(is_zero(m, machine_argument(m, next))))
        machine_store(m, awaited_float(m), 1, constant(false));
    if (r.kind == RULE_CUSTOM)
        owned = machine_argument(m, next++);
    else if (r.kind == RULE_SET || r.kind == RULE_MEMORY)
        owned = copy_operand(m, &r);
    enqueue(m, QUEUED_PARAMETER, r, owned, next);
}

static void check_expected(machine *m)
{
    require_floats_queued(m);
    char topic[MESSAGE_BYTES];
    snprintf(topic, sizeof topic, "parameter %s of %s", macro_text(m, machine_argument(m, 1)),
             macro_text(m, machine_argument(m, 0)));
    source_line where = line_of_call(m, QUEUED_PARAMETER);
    record_list queue = open_queue(m);
    uint64_t found = find_for_call(&queue, QUEUED_PARAMETER);
    fail_if(m, where, constant(found == record_count(&queue)), "%s has no expectation", topic);
    rule r = {(rule_kind)record_number(&queue, found, RULE_KIND),
              record_number(&queue, found, INVERTED),
              {record_get(&queue, found, OPERANDS), record_get(&queue, found, OPERANDS + 1)}};

    /* A check function may use the queue itself, and may use the block that is to be freed. */
    value owned = constant(0);
    if (uses_of(&queue, found) == 1) {
        owned = record_get(&queue, found, OWNED);
        record_set(&queue, found, OWNED, constant(0));
    }
    use(&queue, found);
    rule_enforce(m, &r, machine_argument(m, 4), where, topic);
    machine_free(m, owned);
}

/* A count of 0 fails an assertion of cmocka's own or, in later versions, does nothing. */
static void expect_function_call(machine *m)
{
    if (machine_branch(m, equals(m, 32, int_argument(m, 3), 0)))
        machine_run_original(m);
    else
        enqueue(m, QUEUED_CALL, (rule){0}, constant(0), 3);
}

/* Calls that need not happen are passed over, up to the first one that must. */
static void function_called(machine *m)
{
    record_list queue = open_queue(m);
    uint64_t key = key_of_call(m, QUEUED_CALL), next = record_first_live(&queue);
    uint64_t count = record_count(&queue);
    while ((next = find(&queue, next, KIND, QUEUED_CALL)) < count &&
           record_number(&queue, next, KEY) != key && uses_of(&queue, next) <= ANY_USES)
        next++;
    source_line where = line_of_call(m, QUEUED_CALL);
    const char *name = macro_text(m, machine_argument(m, 0));
    fail_if(m, where, constant(next == count), "%s is called, and no call of it is expected", name);
    if (record_number(&queue, next, KEY) != key)
        fail_if(m, where, constant(true), "%s is called where a call of %s is expected", name,
                text_of(&queue, next, FUNCTION));
    use(&queue, next);
}

static void report_leftover(const record_list *queue, uint64_t index)
{
    machine *m = queue->machine;
    source_line where = {record_get(queue, index, FILE_NAME), record_get(queue, index, LINE), true};
    const char *function = text_of(queue, index, FUNCTION);
    uint64_t kind = record_number(queue, index, KIND);
    if (names_parameter((queued_kind)kind))
        fail_if(m, where, constant(true), "%s parameter %s of %s is left over",
                kind == QUEUED_OUTPUT ? "a value for" : "an expected value of",
                text_of(queue, index, PARAMETER), function);
    fail_if(m, where, constant(true),
            kind == QUEUED_RESULT ? "a value for %s to return is left over"
                                  : "an expected call of %s is left over",
            function);
}

/* What need not be used may be left, though cmocka forgives only the head of a function's queue. */
void cmocka_check_mocks(machine *m)
{
    require_floats_queued(m);
    record_list queue = open_queue(m);
    uint64_t first = record_first_live(&queue), count = record_count(&queue);
    for (uint64_t i = first; i < count; i++) {
        if (uses_of(&queue, i) == 0)
            continue;
        if (uses_of(&queue, i) > ANY_USES ||
            (record_number(&queue, i, KIND) != QUEUED_CALL &&
             find(&queue, first, KEY, record_number(&queue, i, KEY)) != i))
            report_leftover(&queue, i);
    }
    for (uint64_t i = first; i < count; i++)
        if (uses_of(&queue, i) != 0)
            drop(&queue, i);
}

const model_entry cmocka_mock_models[] = {
    MODEL("_expect_any", expect),
    MODEL("_expect_check", expect),
    MODEL("_expect_value", expect),
    MODEL("_expect_not_value", expect),
    MODEL("_expect_in_range", expect),
    MODEL("_expect_not_in_range", expect),
    MODEL("_expect_in_set", expect),
    MODEL("_expect_not_in_set", expect),
    MODEL("_expect_string", expect),
    MODEL("_expect_not_string", expect),
    MODEL("_expect_memory", expect),
    MODEL("_expect_not_memory", expect),
    MODEL("_check_expected", check_expected),
    MODEL("_expect_function_call", expect_function_call),
    MODEL("_function_called", function_called),
    END_OF_MODELS,
};

const model_entry cmocka_1_mock_models[] = {
    MODEL("_will_return", will_return),
    MODEL("_mock", mock),
    END_OF_MODELS,
};

const model_entry cmocka_2_mock_models[] = {
    MODEL("_will_return", will_return_typed),
    MODEL("_mock", mock_typed),
    MODEL("_has_mock", has_mock),
    MODEL("_will_set_parameter", will_set_parameter),
    MODEL("_mock_parameter", mock_parameter),
    MODEL("_expect_check_data", expect),
    MODEL("_expect_int_value", expect),
    MODEL("_expect_int_not_value", expect),
    MODEL("_expect_int_in_range", expect),
    MODEL("_expect_int_not_in_range", expect),
    MODEL("_expect_int_in_set", expect),
    MODEL("_expect_int_not_in_set", expect),
    MODEL("_expect_uint_value", expect),
    MODEL("_expect_uint_not_value", expect),
    MODEL("_expect_uint_in_range", expect),
    MODEL("_expect_uint_not_in_range", expect),
    MODEL("_expect_uint_in_set", expect),
    MODEL("_expect_uint_not_in_set", expect),
    MODEL("_expect_float", expect_float),
    MODEL("_expect_not_float", expect_float),
    MODEL("_expect_double", expect_float),
    MODEL("_expect_not_double", expect_float),
    MODEL("_expect_float_in_range", expect_float),
    MODEL("_expect_float_not_in_range", expect_float),
    MODEL("_expect_float_in_set", expect_float),
    MODEL("_expect_float_not_in_set", expect_float),
    END_OF_MODELS,
};
