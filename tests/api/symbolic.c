/* Runs a program on the public API. The driver takes the decisions. */
#include "api/program.h"
#include "support/types.h"

static sx_expr word(sx_expr x) { return sx_zext(x, 64); }
static sx_expr literal(uint64_t value) { return sx_lit((int64_t)value); }
static unsigned width_of(sx_type type) { return 8 * integer_type_of(type)->bytes; }

static sx_expr byte_at(sx_path *path, sx_ptr p, sx_expr offset)
{
    return sx_load(path, sx_ptr_add(p, offset), SX_U8);
}

/* Each of these returns the first byte below the last. */
static sx_expr take_buffer(machine *m, sx_path *path)
{
    sx_ptr buffer = m->pointers[0] = sx_symbolic_buffer(path, "input", 1, 2);
    sx_expr last = byte_at(path, buffer, sx_sub(sx_bounds_size(buffer.bounds), sx_lit(1)));
    return sx_concat(last, byte_at(path, buffer, sx_lit(0)));
}

static sx_expr take_large(machine *m, sx_path *path)
{
    sx_ptr large = sx_symbolic_bytes(path, "input", LARGE_INPUT);
    sx_ptr free_bytes = sx_ptr_add(large, sx_lit(LARGE_INPUT - 2));
    sx_fill(path, sx_ptr_add(large, sx_lit(LARGE_INPUT - WINDOW)), sx_lit(0), sx_lit(WINDOW - 2));
    m->pointers[0] = sx_ptr_add(large, sx_lit(LARGE_INPUT - 8));
    /* A byte is first asked for at a symbolic offset, and later by its own. */
    sx_expr first = byte_at(path, free_bytes, sx_lit(0)), odd = sx_trunc(first, 1);
    sx_expr early = byte_at(path, free_bytes, word(odd));
    return sx_concat(sx_ite(odd, early, byte_at(path, free_bytes, sx_lit(1))), first);
}

static sx_expr take_input(machine *m, sx_path *path)
{
    switch (m->code->shape) {
    case TWO_BYTES: {
        sx_expr first = sx_symbol(path, "byte", SX_U8);
        return sx_concat(sx_symbol(path, "byte", SX_I8), first);
    }
    case BIG_ENDIAN_WORD:
        return sx_bswap(sx_symbol(path, "word", SX_I16_BE));
    case BYTES:
        m->pointers[0] = sx_symbolic_bytes(path, "input", 2);
        return sx_load(path, m->pointers[0], SX_U16);
    case BUFFER:
        return take_buffer(m, path);
    default:
        return take_large(m, path);
    }
}

void machine_start(machine *m, const program *code, sx_path *path)
{
    *m = (machine){.code = code, .at.fuel = LOOP_FUEL};
    sx_expr both = take_input(m, path), first = sx_trunc(both, 8), last = sx_extract(both, 8, 8);
    m->registers[0] = word(first);
    m->registers[1] = word(last);
    m->registers[2] = word(sx_bswap(both));
    m->registers[3] = word(sx_xor(first, last));
    m->input = sx_zext(both, 32);
    if (code->shape == BUFFER)
        m->input = sx_ite(sx_eq(sx_bounds_size(m->pointers[0].bounds), sx_lit(1)),
                          sx_or(sx_zext(first, 32), sx_lit(ONE_BYTE_ONLY)), m->input);
}

static sx_expr value_of(const machine *m, const operand *o)
{
    sx_expr bits = sx_and(sx_lshr(m->registers[o->source], sx_lit(o->shift)), literal(o->mask));
    return sx_add(sx_mul(bits, literal(o->scale)), literal(o->plus));
}

static sx_expr compute(sx_path *path, const instruction *i, sx_expr x, sx_expr y)
{
    unsigned width = width_of(i->type);
    bool shifts = i->op == SX_SHL || i->op == SX_SHR;
    return sx_compute(path, i->type, sx_trunc(x, width), i->op, shifts ? y : sx_trunc(y, width));
}

/* Returns true, having set the question, for an instruction that the driver must decide. */
static bool execute(machine *m, sx_path *path, const instruction *i, sx_expr *question)
{
    sx_expr x = value_of(m, &i->x), y = value_of(m, &i->y), size = value_of(m, &i->size);
    sx_expr *result = &m->registers[i->result];
    sx_ptr *p = &m->pointers[i->p], to = sx_ptr_add(*p, x), from = sx_ptr_add(m->pointers[i->q], y);
    switch (i->code) {
    case DO_ADD:
        *result = sx_add(*result, x);
        break;
    case DO_XOR:
        *result = sx_xor(*result, x);
        break;
    case DO_MULTIPLY:
        *result = sx_mul(x, y);
        break;
    case DO_COMPUTE:
        *result = word(compute(path, i, x, y));
        break;
    case DO_CAST:
        *result = word(sx_cast(path, sx_trunc(x, width_of(i->type)), i->type, i->other_type));
        break;
    case DO_LOAD:
        *result = word(sx_load(path, from, i->type));
        break;
    case DO_STORE:
        sx_store(path, to, i->type, sx_trunc(*result, width_of(i->type)));
        break;
    case DO_COPY:
        sx_copy(path, to, from, size);
        break;
    case DO_FILL:
        sx_fill(path, to, sx_trunc(*result, 8), size);
        break;
    case DO_LOAD_POINTER:
        *p = sx_load_ptr(path, from);
        break;
    case DO_STORE_POINTER:
        sx_store_ptr(path, to, from);
        break;
    case DO_MOVE:
        *p = from;
        break;
    case DO_SELECT:
        *p = sx_ptr_ite(sx_ult(x, y), *p, from);
        break;
    case DO_NARROW:
        *p = sx_ptr_narrow(path, from, size);
        break;
    case DO_THROUGH_INTEGER:
        *p = sx_ptr_from_int(path, sx_add(sx_ptr_to_int(path, from), x));
        break;
    case DO_SUBTRACT_POINTERS:
        *result = sx_ptr_diff(path, to, from);
        break;
    case DO_COMPARE_POINTERS:
        *result = word(sx_ptr_eq(path, to, from));
        break;
    case DO_MEASURE:
        *result = sx_add(word(sx_in_bounds(path, from, size)), sx_bounds_size(from.bounds));
        break;
    case DO_ALLOCATE:
        *p = sx_alloc(path, (const char[]){(char)('a' + i->p), 0}, size);
        break;
    case DO_FREE:
        sx_free(path, to);
        break;
    case DO_PROTECT:
        sx_make_read_only(path, to);
        break;
    case DO_ASSUME:
        sx_assume(path, sx_ult(x, y));
        break;
    case DO_ASSERT:
        sx_assert(path, sx_ult(x, y), NULL);
        break;
    default:
        *question = i->code == DO_ENUMERATE ? x : sx_ult(x, y);
        return true;
    }
    return false;
}

bool machine_run(machine *m, sx_path *path, sx_expr *question)
{
    for (; m->at.pc < m->code->length && sx_path_alive(path); m->at.pc++) {
        sx_path_set_site(path, NULL, 0, m->at.pc);
        if (execute(m, path, &m->code->code[m->at.pc], question))
            return true;
    }
    return false;
}
