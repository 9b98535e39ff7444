/* The public functions of check.h. */
#include <symexe/check.h>

#include "api/floating.h"
#include "expr/float_term.h"
#include "path/check.h"

typedef struct {
    const char *noun;
    term_op if_unsigned, if_signed;
} operator_info;

static const operator_info operators[] = {
    [SX_ADD] = {"addition", OP_ADD, OP_ADD},       [SX_SUB] = {"subtraction", OP_SUB, OP_SUB},
    [SX_MUL] = {"multiplication", OP_MUL, OP_MUL}, [SX_DIV] = {"division", OP_UDIV, OP_SDIV},
    [SX_REM] = {"remainder", OP_UREM, OP_SREM},    [SX_SHL] = {"left shift", OP_SHL, OP_SHL},
    [SX_SHR] = {"right shift", OP_LSHR, OP_ASHR},
};

typedef struct {
    term_pool *pool;
    const number_type *type;
    unsigned width;
    sx_operator op;
    term a, b, result;
    term oversized; /* whether a shift's count is the width or more */
} operation;

static term resize(term_pool *pool, term x, unsigned width, bool is_signed)
{
    if (width <= term_width(pool, x))
        return term_extract(pool, x, 0, width);
    return is_signed ? term_sext(pool, x, width) : term_zext(pool, x, width);
}

static term is_negative(term_pool *pool, term x, const number_type *type)
{
    return type->is_signed ? term_extract(pool, x, 8 * type->bytes - 1, 1) : TERM_FALSE;
}

/* Makes the count as wide as the value, with no change to what the shift does. */
static void fit_count(operation *o)
{
    term_pool *pool = o->pool;
    unsigned width = term_width(pool, o->b) > o->width ? term_width(pool, o->b) : o->width;
    term count = term_zext(pool, o->b, width);
    o->oversized = term_ule(pool, term_const(pool, width, o->width), count);
    o->b = resize(pool, count, o->width, false);
    if (width > o->width)
        o->b = term_ite(pool, o->oversized, term_const(pool, o->width, o->width), o->b);
}

static bool read_operation(call *c, operation *o, sx_type type, sx_expr a, sx_operator op,
                           sx_expr b)
{
    *o = (operation){.type = call_type(c, type), .op = op, .oversized = TERM_FALSE};
    if (op < SX_ADD || op > SX_SHR)
        call_fail(c, SX_ERROR_ARGUMENT, "%d is not an operator, such as SX_ADD", (int)op);
    if (o->type->is_float)
        call_fail(c, SX_ERROR_ARGUMENT, "this needs an integer type, and not %s", o->type->name);
    bool shifts = op == SX_SHL || op == SX_SHR;
    literal_fit fit = o->type->is_signed ? FIT_SIGNED : FIT_UNSIGNED;
    o->width = 8 * o->type->bytes;
    o->a = call_value(c, a, o->width, fit, "the first operand");
    o->b = shifts ? call_value(c, b, is_literal(b) ? 64 : ANY_WIDTH, fit, "the count")
                  : call_value(c, b, o->width, fit, "the second operand");
    if (!call_ok(c))
        return false;
    o->pool = &c->cx->shared.pool;
    if (shifts)
        fit_count(o);
    const operator_info *info = &operators[op];
    o->result =
        term_binary(o->pool, o->type->is_signed ? info->if_signed : info->if_unsigned, o->a, o->b);
    return call_ok(c);
}

static term overflows(const operation *o)
{
    term_pool *pool = o->pool;
    bool is_signed = o->type->is_signed;
    switch (o->op) {
    case SX_ADD:
    case SX_SUB:
    case SX_MUL: {
        unsigned exact = o->op == SX_MUL ? 2 * o->width : o->width + 1;
        term a = resize(pool, o->a, exact, is_signed), b = resize(pool, o->b, exact, is_signed);
        term result = term_binary(pool, operators[o->op].if_signed, a, b);
        return term_ne(pool, result,
                       resize(pool, term_extract(pool, result, 0, o->width), exact, is_signed));
    }
    case SX_DIV:
    case SX_REM: {
        term minimum = term_const(pool, o->width, UINT64_C(1) << (o->width - 1));
        term minus_one = term_const(pool, o->width, UINT64_MAX);
        term both = term_and(pool, term_eq(pool, o->a, minimum), term_eq(pool, o->b, minus_one));
        return is_signed ? both : TERM_FALSE;
    }
    case SX_SHL:
        return term_ne(pool, term_binary(pool, is_signed ? OP_ASHR : OP_LSHR, o->result, o->b),
                       o->a);
    default:
        return TERM_FALSE;
    }
}

/* A hazard whose message names the operation; it is worded only if the fault is found. */
typedef struct {
    check check;
    const char *type, *noun, *problem;
} worded_check;

static void describe(const check *self, const model *witness, char *text, size_t capacity)
{
    (void)witness;
    const worded_check *c = (const worded_check *)self;
    snprintf(text, capacity, "%s %s %s", c->type, c->noun, c->problem);
}

static void check_hazard(path *p, fault_kind kind, term fails, worded_check words)
{
    words.check = (check){.fails = fails, .kind = kind, .subject = "", .describe = describe};
    path_check(p, &words.check);
}

static void check_operation(path *p, const operation *o, fault_kind kind, term fails,
                            const char *problem)
{
    worded_check words = {.type = o->type->name, .noun = operators[o->op].noun, .problem = problem};
    check_hazard(p, kind, fails, words);
}

static term compute_floats(call *c, unsigned width, sx_expr a, sx_operator op, sx_expr b)
{
    term first = call_float(c, a, width, "the first operand");
    term second = call_float(c, b, width, "the second operand");
    float_operation how = {(uint8_t)(FLOAT_ADD + op - SX_ADD), .target = (uint8_t)width};
    return call_ok(c) ? term_float(path_pool(c->path), how, first, second, TERM_NONE) : TERM_NONE;
}

sx_expr sx_compute(sx_path *handle, sx_type type, sx_expr a, sx_operator op, sx_expr b)
{
    call c = call_on_path(__func__, handle, PATH_CHANGE);
    const number_type *given = call_type(&c, type);
    if (given->is_float && op >= SX_ADD && op <= SX_DIV)
        return call_return(&c, compute_floats(&c, 8 * given->bytes, a, op, b));
    operation o;
    if (!read_operation(&c, &o, type, a, op, b))
        return call_return(&c, TERM_NONE);

    fault_kind overflow = o.type->is_signed ? FAULT_SIGNED_OVERFLOW : FAULT_UNSIGNED_WRAP;
    if (op == SX_DIV || op == SX_REM) {
        term by_zero = term_eq(o.pool, o.b, term_const(o.pool, o.width, 0));
        check_operation(c.path, &o, FAULT_DIVISION_BY_ZERO, by_zero, "by zero");
        check_operation(c.path, &o, FAULT_DIVISION_OVERFLOW, overflows(&o), "of the minimum by -1");
    } else {
        check_operation(c.path, &o, FAULT_OVERSIZED_SHIFT, o.oversized, "by its width or more");
        if (c.cx->shared.options.check[overflow] != CHECK_OFF)
            check_operation(c.path, &o, overflow, overflows(&o),
                            o.type->is_signed ? "overflows" : "wraps around");
    }
    return call_return(&c, o.result);
}

sx_expr sx_overflows(sx_type type, sx_expr a, sx_operator op, sx_expr b)
{
    call c = call_on_values(__func__, (sx_expr[]){a, b}, 2);
    operation o;
    return call_wrap(&c, read_operation(&c, &o, type, a, op, b) ? overflows(&o) : TERM_NONE);
}

sx_expr sx_cast(sx_path *handle, sx_expr x, sx_type from, sx_type to)
{
    call c = call_on_path(__func__, handle, PATH_CHANGE);
    const number_type *source = call_type(&c, from), *goal = call_type(&c, to);
    term value = source->is_float
                     ? call_float(&c, x, 8 * source->bytes, "the value")
                     : call_value(&c, x, 8 * source->bytes,
                                  source->is_signed ? FIT_SIGNED : FIT_UNSIGNED, "the value");
    if (!call_ok(&c))
        return call_return(&c, TERM_NONE);

    term_pool *pool = path_pool(c.path);
    const uint64_t *modes = c.cx->shared.options.check;
    worded_check words = {.type = source->name, .problem = goal->name};
    if (source->is_float || goal->is_float) {
        term misfits, converted = cast_with_float(pool, value, source, goal, &misfits);
        words.noun = "is out of range for";
        if (modes[FAULT_SIGNED_OVERFLOW] != CHECK_OFF)
            check_hazard(c.path, FAULT_SIGNED_OVERFLOW, misfits, words);
        return call_return(&c, converted);
    }
    term result = resize(pool, value, 8 * goal->bytes, source->is_signed);
    if (modes[FAULT_LOSSY_CAST] != CHECK_OFF && goal->bytes < source->bytes) {
        term restored = resize(pool, result, 8 * source->bytes, goal->is_signed);
        words.noun = "loses bits as";
        check_hazard(c.path, FAULT_LOSSY_CAST, term_ne(pool, restored, value), words);
    }
    if (modes[FAULT_SIGN_CHANGE] != CHECK_OFF) {
        term was_negative = is_negative(pool, value, source);
        words.noun = "changes sign as";
        check_hazard(c.path, FAULT_SIGN_CHANGE,
                     term_xor(pool, was_negative, is_negative(pool, result, goal)), words);
    }
    return call_return(&c, result);
}
