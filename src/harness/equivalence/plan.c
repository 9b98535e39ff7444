#include "harness/equivalence/plan.h"

#include "expr/float_operation.h"

static size_t find_role(const prototype *p, argument_role role, size_t from)
{
    for (size_t i = from; i < p->count; i++)
        if (p->formals[i].role == role)
            return i;
    return NO_ARGUMENT;
}

static size_t earlier(size_t a, size_t b) { return a < b ? a : b; }

static bool same_size(size_formula a, size_formula b)
{
    return a.length == b.length && a.scale == b.scale && a.extra == b.extra;
}

/* So it does if the second function could not otherwise tell how much it is given. */
static bool returns_length(const plan *p)
{
    const formal *formals = p->prototype.formals;
    size_formula size = formals[p->source].size;
    if (!integer_type_of(p->prototype.result) || size.length == NO_ARGUMENT || size.scale != 1 ||
        size.extra != 0 || same_size(size, formals[p->sink].size))
        return false;
    for (size_t i = 0; i < p->prototype.count; i++)
        if (i != p->source && i != p->sink && is_buffer(&formals[i]) &&
            formals[i].size.length == size.length)
            return false;
    return true;
}

static bool plan_output(plan *p, error_record *error)
{
    const prototype *s = &p->prototype;
    p->arrangement = UNDO_OUTPUT;
    p->source = earlier(find_role(s, ROLE_IN, 0), find_role(s, ROLE_STRING, 0));
    size_t other = earlier(find_role(s, ROLE_OUT, p->sink + 1), find_role(s, ROLE_INOUT, 0));
    if (other != NO_ARGUMENT)
        return signature_reject(s->text, s->formals[other].position, error,
                                "an inverse with an out buffer may write no other");
    if (p->source == NO_ARGUMENT)
        return signature_reject(s->text, s->formals[p->sink].position, error,
                                "an inverse with an out buffer needs an in buffer or a string");
    size_t length = s->formals[p->source].size.length, capacity = s->formals[p->sink].size.length;
    p->length = returns_length(p) ? length : NO_ARGUMENT;
    p->sized_like = capacity != NO_ARGUMENT && capacity != length ? p->sink : p->source;
    return true;
}

static bool arrange(const sx_comparison *request, plan *out, error_record *error)
{
    *out = (plan){.request = *request, .source = NO_ARGUMENT, .length = NO_ARGUMENT};
    const prototype *s = &out->prototype;
    if (!prototype_parse(request->signature, &out->prototype, error))
        return false;
    out->sink = find_role(s, ROLE_OUT, 0);
    bool in_place = find_role(s, ROLE_INOUT, 0) != NO_ARGUMENT;
    if (request->relation == SX_EQUIVALENT)
        return s->result != SX_VOID || out->sink != NO_ARGUMENT || in_place ||
               signature_reject(s->text, 0, error,
                                "with no result and no out or inout buffer, nothing is compared");
    if (out->sink != NO_ARGUMENT)
        return plan_output(out, error);
    out->arrangement = in_place ? UNDO_IN_PLACE : UNDO_RESULT;
    return in_place || (number_type_of(s->result) && s->count && !is_buffer(&s->formals[0])) ||
           signature_reject(s->text, 0, error,
                            "an inverse needs a number as its result and its first argument, or "
                            "else an out or inout buffer");
}

tolerance plan_tolerance(const plan *p)
{
    if (p->arrangement == UNDO_RESULT)
        return p->prototype.formals[0].tolerance;
    return p->arrangement == SIDE_BY_SIDE ? p->prototype.tolerance : (tolerance){0};
}

bool plan_make(const sx_comparison *request, plan *out, error_record *error)
{
    if (!arrange(request, out, error))
        return false;
    const prototype *s = &out->prototype;
    for (size_t i = 0; i <= s->count; i++) {
        size_t position = (i < s->count ? s->formals[i].tolerance : s->tolerance).position;
        bool is_compared_buffer = i < s->count && is_written(&s->formals[i]);
        if (position && position != plan_tolerance(out).position && !is_compared_buffer)
            return signature_reject(s->text, position, error,
                                    "only floats that are compared take this: the result, the "
                                    "first argument of an inverse, or a written buffer");
    }
    return true;
}

sx_type plan_second_result(const plan *p)
{
    return p->arrangement == UNDO_RESULT ? p->prototype.formals[0].type : p->prototype.result;
}

bool plan_compares_results(const plan *p)
{
    return p->arrangement == SIDE_BY_SIDE
               ? p->prototype.result != SX_VOID
               : p->arrangement == UNDO_RESULT || p->length != NO_ARGUMENT;
}

bool numbers_agree(tolerance t, uint64_t a, uint64_t b)
{
    if (!t.by_value)
        return a == b;
    unsigned width = t.width;
    if (float_is_nan(width, a) || float_is_nan(width, b))
        return float_is_nan(width, a) && float_is_nan(width, b);
    uint64_t first = a & low_mask(width - 1), second = b & low_mask(width - 1);
    if ((a ^ b) & sign_bit(width))
        return first + second <= t.ulps;
    return (first < second ? second - first : first - second) <= t.ulps;
}
