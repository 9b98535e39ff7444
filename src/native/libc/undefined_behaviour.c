/* The handlers that UndefinedBehaviorSanitizer's instrumentation calls, as a checked build's does.
 * Each is reached only for the inputs that go wrong, and gets a static record of the operation. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "native/bounds/bounds.h"
#include "native/libc/call.h"
#include "native/libc/tables.h"
#include "path/check.h"

/* A record starts with a file, a line and a column; then come the descriptors of its types. A
 * descriptor is a kind, a number and a name. For an integer that is twice the width's logarithm,
 * plus one if it is signed. */
enum { FIRST_TYPE_AT = 16, TYPE_NUMBER_AT = 2, TYPE_NAME_AT = 4, LONGEST_TYPE_NAME = 96 };

/* In the record of a mismatch, after the type and its alignment. */
enum {
    MISMATCH_KIND_AT = FIRST_TYPE_AT + WORD_BYTES + 1,
    MISMATCH_IN_LOAD = 0,
    MISMATCH_IN_STORE = 1
};

/* Not through the path, which would take these for accesses of the program's. */
static uint64_t read_static(machine *m, uint64_t address, unsigned bytes)
{
    uint64_t number = 0;
    for (unsigned i = 0; i < bytes; i++) {
        const uint8_t *host = image_page(executor_of(m)->engine->image, address + i);
        number |= host ? (uint64_t)host[(address + i) % HOST_PAGE_BYTES] << 8 * i : 0;
    }
    return number;
}

static uint64_t record_of(machine *m) { return machine_enumerate(m, abi_argument(m, 0)); }

typedef struct {
    char name[LONGEST_TYPE_NAME]; /* in quotes */
    unsigned width;
    bool is_signed;
} described_type;

static described_type type_in_record(machine *m, unsigned index)
{
    uint64_t at =
        read_static(m, record_of(m) + FIRST_TYPE_AT + (uint64_t)index * WORD_BYTES, WORD_BYTES);
    uint64_t number = read_static(m, at + TYPE_NUMBER_AT, 2);
    described_type type = {.width = 1U << (number >> 1 & 7), .is_signed = number & 1};
    for (size_t i = 0; i + 1 < sizeof type.name && (i == 0 || type.name[i - 1]); i++)
        type.name[i] = (char)read_static(m, at + TYPE_NAME_AT + i, 1);
    return type;
}

/* An operand, extended to 64 bits. A wider one is passed by its address, and gives its low half. */
typedef struct {
    value bits;
    bool is_signed;
} operand;

static operand operand_of(machine *m, unsigned index, const described_type *type)
{
    value x = abi_argument(m, index);
    if (type->width > 64)
        return (operand){untagged(machine_load(m, untagged(x), WORD_BYTES)), type->is_signed};
    x = low_bits(m, untagged(x), type->width);
    return (operand){type->is_signed ? sign_extended(m, x, type->width) : widened(m, x),
                     type->is_signed};
}

/* Its message is `before`, the first operand, `between`, the second if that is set, and `after`. */
typedef struct {
    check check;
    machine *machine;
    const char *before, *between;
    char after[2 * LONGEST_TYPE_NAME];
    operand operands[2];
} operation_check;

static void format_operand(const operation_check *c, size_t index, const model *witness,
                           char text[24])
{
    operand x = c->operands[index];
    uint64_t bits = is_constant(x.bits) ? x.bits.bits
                                        : term_evaluate(c->machine->pool, x.bits.symbolic, witness);
    if (x.is_signed)
        snprintf(text, 24, "%" PRId64, (int64_t)bits);
    else
        snprintf(text, 24, "%" PRIu64, bits);
}

static void describe(const check *self, const model *witness, char *text, size_t capacity)
{
    const operation_check *c = (const operation_check *)self;
    char first[24], second[24] = "";
    format_operand(c, 0, witness, first);
    if (c->between)
        format_operand(c, 1, witness, second);
    snprintf(text, capacity, "%s%s%s%s%s", c->before, first, c->between ? c->between : "", second,
             c->after);
}

/* An index is reported just past the end where it can be, or else just before the start. */
static void tell_index(const check *self, term conditions[MOST_TELLING])
{
    const operation_check *c = (const operation_check *)self;
    const char *length = strchr(c->after, '[');
    term_pool *pool = c->machine->pool;
    term index = value_term(pool, c->operands[0].bits, 64);
    conditions[0] =
        term_eq(pool, index, term_const(pool, 64, length ? strtoull(length + 1, NULL, 10) : 0));
    conditions[1] = term_eq(pool, index, term_const(pool, 64, UINT64_MAX));
}

/* A handler whose name ends in _abort must not return, even where the check is off. */
static void report(machine *m, operation_check *c, fault_kind kind, value fails)
{
    c->machine = m;
    c->check.fails = value_term(m->pool, fails, 1);
    c->check.kind = kind;
    c->check.subject = c->after;
    c->check.describe = describe;
    machine_assume(m, constant(path_check(m->path, &c->check)));
    if (is_true(fails) && strstr(machine_model_name(m), "_abort"))
        machine_give_up(m, "the code stops at a %s, though check.%s asks to go on",
                        fault_kind_name(kind), fault_kind_name(kind));
}

static void report_overflow(machine *m, const char *sign)
{
    described_type type = type_in_record(m, 0);
    operation_check c = {.before = sign ? "" : "the negation of ", .between = sign};
    c.operands[0] = operand_of(m, 1, &type);
    c.operands[1] = sign ? operand_of(m, 2, &type) : c.operands[0];
    snprintf(c.after, sizeof c.after, " does not fit in %s", type.name);
    /* A build that checks unsigned arithmetic has asked for that. */
    report(m, &c, type.is_signed ? FAULT_SIGNED_OVERFLOW : FAULT_TRAP, constant(true));
}

static void add_overflow(machine *m) { report_overflow(m, " + "); }
static void sub_overflow(machine *m) { report_overflow(m, " - "); }
static void mul_overflow(machine *m) { report_overflow(m, " * "); }
static void negate_overflow(machine *m) { report_overflow(m, NULL); }

static void divrem_overflow(machine *m)
{
    described_type type = type_in_record(m, 0);
    if (read_static(m, read_static(m, record_of(m) + FIRST_TYPE_AT, WORD_BYTES), 2) != 0)
        machine_fault(m, FAULT_TRAP, "a floating-point division by zero");
    operation_check c = {.before = "", .between = " / ", .after = " is a division by zero"};
    c.operands[0] = operand_of(m, 1, &type);
    c.operands[1] = operand_of(m, 2, &type);
    report(m, &c, FAULT_DIVISION_BY_ZERO, is_zero(m, c.operands[1].bits));
    snprintf(c.after, sizeof c.after, " does not fit in %s", type.name);
    report(m, &c, FAULT_DIVISION_OVERFLOW, constant(true));
}

static void shift_out_of_bounds(machine *m)
{
    described_type type = type_in_record(m, 0), of_count = type_in_record(m, 1);
    operation_check c = {.before = "a shift of ", .between = " by "};
    c.operands[0] = operand_of(m, 1, &type);
    c.operands[1] = operand_of(m, 2, &of_count);
    value fits = below(m, c.operands[1].bits, constant(type.width));
    snprintf(c.after, sizeof c.after, ", though %s has %u bits", type.name, type.width);
    report(m, &c, FAULT_OVERSIZED_SHIFT, negated(m, fits));
    snprintf(c.after, sizeof c.after, " is of a negative number, or does not fit in %s", type.name);
    report(m, &c, FAULT_SIGNED_OVERFLOW, fits);
}

static void out_of_bounds(machine *m)
{
    described_type array = type_in_record(m, 0), index = type_in_record(m, 1);
    /* Old code ends a structure with such an array, and allocates more. The access is checked too.
     */
    const char *length = strchr(array.name, '[');
    if (length && (strncmp(length, "[1]", 3) == 0 || strncmp(length, "[0]", 3) == 0) &&
        !strstr(machine_model_name(m), "_abort"))
        return;
    bool written = bounds_index_is_written(executor_of(m),
                                           top_frame(&executor_of(m)->state.calls)->return_address);
    operation_check c = {.before = "the index ", .operands[0] = operand_of(m, 1, &index)};
    c.check.telling = tell_index;
    snprintf(c.after, sizeof c.after, " is outside an array of type %s", array.name);
    report(m, &c, written ? FAULT_OUT_OF_BOUNDS_WRITE : FAULT_OUT_OF_BOUNDS_READ, constant(true));
}

static void report_undefined(machine *m)
{
    char message[160];
    snprintf(message, sizeof message, "undefined behaviour, reported by %s", machine_model_name(m));
    machine_fault(m, FAULT_TRAP, message);
}

/* A checked build has this only for an object that is too small. Naming a member of one is common
 * where the rest is never touched, so only a load or a store counts. */
static void type_mismatch_v1(machine *m)
{
    executor *ex = executor_of(m);
    uint64_t kind = read_static(m, record_of(m) + MISMATCH_KIND_AT, 1);
    if (!image_function_at(ex->engine->image, top_frame(&ex->state.calls)->return_address - 1)
             .checked) {
        machine_check(m, FAULT_NULL_DEREFERENCE, is_zero(m, untagged(abi_argument(m, 1))),
                      "an access through a null pointer");
        report_undefined(m);
    }
    if (kind != MISMATCH_IN_LOAD && kind != MISMATCH_IN_STORE)
        return;
    char message[MESSAGE_BYTES];
    snprintf(message, sizeof message, "a %s of %s does not fit in its object",
             kind == MISMATCH_IN_LOAD ? "read" : "write", type_in_record(m, 0).name);
    machine_fault(m,
                  kind == MISMATCH_IN_LOAD ? FAULT_OUT_OF_BOUNDS_READ : FAULT_OUT_OF_BOUNDS_WRITE,
                  message);
}

/* The handler would look the type up, which takes the C++ run-time's tables. */
static void skip_dynamic_type(machine *m)
{
    path_note_assumption(m->path, "C++ objects have the dynamic types that they are used as");
}

#define HANDLER(name, run)                                                                         \
    MODEL("__ubsan_handle_" #name, run), MODEL("__ubsan_handle_" #name "_abort", run)
#define WORDED(name) HANDLER(name, name)
#define TRAP(name) HANDLER(name, report_undefined)

const model_entry undefined_behaviour_models[] = {
    WORDED(add_overflow),
    WORDED(sub_overflow),
    WORDED(mul_overflow),
    WORDED(negate_overflow),
    WORDED(divrem_overflow),
    WORDED(shift_out_of_bounds),
    WORDED(out_of_bounds),
    WORDED(type_mismatch_v1),
    TRAP(alignment_assumption),
    TRAP(pointer_overflow),
    TRAP(load_invalid_value),
    TRAP(float_cast_overflow),
    TRAP(implicit_conversion),
    TRAP(invalid_builtin),
    TRAP(vla_bound_not_positive),
    TRAP(nonnull_arg),
    TRAP(nonnull_return_v1),
    TRAP(nullability_arg),
    TRAP(nullability_return_v1),
    TRAP(function_type_mismatch),
    MODEL("__ubsan_handle_builtin_unreachable", report_undefined),
    MODEL("__ubsan_handle_missing_return", report_undefined),
    HANDLER(dynamic_type_cache_miss, skip_dynamic_type),
    END_OF_MODELS,
};
