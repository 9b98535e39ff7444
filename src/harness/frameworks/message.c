#include "harness/frameworks/message.h"

#include <float.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "harness/frameworks/models.h"
#include "native/executor/executor.h"
#include "support/text.h"

enum { WORD = sizeof(uint64_t), MOST_CHARACTERS = MESSAGE_BYTES };

message message_start(machine *m)
{
    return (message){m, machine_scratch(m, MOST_CHARACTERS * sizeof(value)), 0};
}

static void add_character(message *text, value byte)
{
    if (text->count < MOST_CHARACTERS)
        text->characters[text->count++] = byte;
}

void message_add(message *text, const char *words)
{
    for (; *words; words++)
        add_character(text, constant((uint8_t)*words));
}

/* The byte, or zero for the inputs that do not meet `guard`. */
static value byte_if(machine *m, value guard, value address)
{
    return value_ite(m->pool, 8, guard, machine_load_if(m, guard, address, 1), constant(0));
}

void message_add_memory(message *text, value address, value size)
{
    machine *m = text->machine;
    for (uint64_t i = 0; text->count < MOST_CHARACTERS; i++) {
        value inside = below(m, constant(i), size);
        if (!machine_may(m, inside))
            return;
        add_character(text, byte_if(m, inside, plus(m, address, i)));
    }
}

void message_add_string(message *text, value address)
{
    machine *m = text->machine;
    value inside = constant(true);
    for (uint64_t i = 0; text->count < MOST_CHARACTERS && machine_may(m, inside); i++) {
        value byte = byte_if(m, inside, plus(m, address, i));
        inside = negated(m, equals(m, 8, byte, 0));
        if (!is_false(inside))
            add_character(text, byte);
    }
}

/* ---- Remarks: their number, and then the texts of the outermost ones. ---- */

enum { MOST_REMARKS = 16, REMARK_BYTES = 160 };

static value remark_list(machine *m)
{
    return machine_static(m, "a test's remarks", WORD + MOST_REMARKS * REMARK_BYTES);
}

static uint64_t count_in(machine *m, value list)
{
    return machine_enumerate(m, machine_load(m, list, WORD));
}

void remark_push(const message *text)
{
    machine *m = text->machine;
    value list = remark_list(m);
    uint64_t count = count_in(m, list);
    machine_store(m, list, WORD, constant(count + 1));
    for (size_t i = 0; count < MOST_REMARKS && i < REMARK_BYTES; i++)
        machine_store(m, plus(m, list, WORD + count * REMARK_BYTES + i), 1,
                      i < text->count ? text->characters[i] : constant(0));
}

void remark_pop(machine *m)
{
    value list = remark_list(m);
    machine_store(m, list, WORD, excess(m, machine_load(m, list, WORD), constant(1)));
}

static void add_remarks(message *text)
{
    machine *m = text->machine;
    value list = remark_list(m);
    for (uint64_t i = 0, count = lesser(count_in(m, list), MOST_REMARKS); i < count; i++) {
        message_add(text, "\n");
        for (size_t at = 0; at < REMARK_BYTES; at++) {
            value byte = machine_load(m, plus(m, list, WORD + i * REMARK_BYTES + at), 1);
            if (!is_constant(byte) || byte.bits)
                add_character(text, byte);
        }
    }
}

/* ---- Placeholders: their number, the last one's text, and then a ring of the latest values. ----
 */

enum { KEPT_VALUES = 256, SHOWN_BYTES_MOST = 64, PLACEHOLDER_MARK = 1 };
enum {
    STYLE = 0,
    NUMBER = WORD,
    SECOND = 2 * WORD,
    BYTES = 3 * WORD,
    VALUE_BYTES = BYTES + SHOWN_BYTES_MOST
};
enum { LAST_TEXT = WORD, RING = 3 * WORD };

static value value_list(machine *m)
{
    return machine_static(m, "values in messages", RING + KEPT_VALUES * VALUE_BYTES);
}

static value value_record(machine *m, uint64_t serial)
{
    return plus(m, value_list(m), RING + serial % KEPT_VALUES * VALUE_BYTES);
}

value placeholder_for_number(machine *m, shown_style style, value number, value second)
{
    note_use(m, USED_PLACEHOLDER);
    value list = value_list(m);
    uint32_t serial = (uint32_t)count_in(m, list);
    machine_store(m, list, WORD, constant((uint64_t)serial + 1));
    machine_store(m, plus(m, value_record(m, serial), STYLE), WORD, constant(style));
    machine_store(m, plus(m, value_record(m, serial), NUMBER), WORD, untagged(number));
    machine_store(m, plus(m, value_record(m, serial), SECOND), WORD, untagged(second));
    char text[PLACEHOLDER_BYTES + 1];
    snprintf(text, sizeof text, "%c%08" PRIx32 "%c", PLACEHOLDER_MARK, serial, PLACEHOLDER_MARK);
    store_bytes(m, plus(m, list, LAST_TEXT), text, sizeof text);
    return plus(m, list, LAST_TEXT);
}

value placeholder_for_memory(machine *m, shown_style style, value address, value size)
{
    machine_check_access(m, address, size, USE_READ);
    machine_copy(m, plus(m, value_record(m, count_in(m, value_list(m))), BYTES), address,
                 smaller(m, size, constant(SHOWN_BYTES_MOST)));
    return placeholder_for_number(m, style, size, constant(0));
}

void note_placeholders(machine *m)
{
    if (!is_true(is_zero(m, machine_load(m, value_list(m), WORD))))
        path_note_assumption(m->path, "nothing depends on the text of a test framework's messages");
}

/* ---- The fault ---- */

typedef struct {
    size_t position; /* of its placeholder in the message */
    shown_style style;
    value number, second, bytes[SHOWN_BYTES_MOST];
} shown_value;

typedef struct {
    check check;
    const message *text;
    shown_value *values;
    size_t value_count;
} failure;

/* Whether a placeholder starts there, and its value is still kept. */
static bool read_placeholder(const message *text, size_t position, uint64_t *serial)
{
    char found[PLACEHOLDER_BYTES + 1] = "", *end;
    for (size_t i = 0; i < PLACEHOLDER_BYTES && position + i < text->count; i++)
        if (is_constant(text->characters[position + i]))
            found[i] = (char)text->characters[position + i].bits;
    if (found[0] != PLACEHOLDER_MARK)
        return false;
    *serial = strtoull(found + 1, &end, 16);
    uint64_t count = count_in(text->machine, value_list(text->machine));
    return end == found + PLACEHOLDER_BYTES - 1 && *end == PLACEHOLDER_MARK && *serial < count &&
           count - *serial <= KEPT_VALUES;
}

static void read_values(failure *f)
{
    machine *m = f->text->machine;
    for (size_t position = 0; position < f->text->count; position++) {
        uint64_t serial;
        if (!read_placeholder(f->text, position, &serial))
            continue;
        f->values = scratch_extend(m, f->values, f->value_count, sizeof *f->values);
        shown_value *v = &f->values[f->value_count++];
        value record = value_record(m, serial);
        v->position = position;
        v->style = (shown_style)machine_enumerate(m, word_at_offset(m, record, STYLE));
        v->number = word_at_offset(m, record, NUMBER);
        v->second = word_at_offset(m, record, SECOND);
        for (size_t i = 0; v->style >= SHOWN_TEXT && i < SHOWN_BYTES_MOST; i++)
            v->bytes[i] = machine_load(m, plus(m, record, BYTES + i), 1);
    }
}

void write_escaped(writer *w, uint8_t byte)
{
    if (byte == '"' || byte == '\\' || byte == '\n')
        write_format(w, "\\%c", byte == '\n' ? 'n' : byte);
    else
        write_format(w, byte >= ' ' && byte <= '~' ? "%c" : "\\x%02x", byte);
}

static void write_memory(wording *w, const shown_value *v, uint64_t size)
{
    if (v->style == SHOWN_BYTES)
        write_format(&w->out, "%" PRIu64 "-byte object <", size);
    write_text(&w->out, v->style == SHOWN_QUOTED ? "\"" : "");
    for (size_t i = 0; i < size && i < SHOWN_BYTES_MOST; i++) {
        uint8_t byte = (uint8_t)evaluated(w, v->bytes[i]);
        if (v->style == SHOWN_BYTES)
            write_format(&w->out, i ? " %02X" : "%02X", byte);
        else if (v->style == SHOWN_QUOTED || !byte)
            write_escaped(&w->out, byte);
        else
            write_format(&w->out, "%c", byte);
    }
    write_text(&w->out, size > SHOWN_BYTES_MOST ? "..." : "");
    write_text(&w->out, v->style == SHOWN_QUOTED ? "\"" : v->style == SHOWN_BYTES ? ">" : "");
}

static void write_real(writer *w, shown_style style, const uint64_t words[2])
{
    double real;
    long double long_real;
    _Static_assert(sizeof long_real <= 2 * sizeof *words, "two words hold it");
    memcpy(&real, words, sizeof real);
    memcpy(&long_real, words, sizeof long_real);
    if (style == SHOWN_DOUBLE)
        write_format(w, "%.*g", (int)lesser(greater(words[1], FLT_DIG), DBL_DECIMAL_DIG), real);
    else
        write_format(w, "%.*Lg", LDBL_DIG, long_real);
}

static void write_value(wording *w, const shown_value *v)
{
    uint64_t number = evaluated(w, v->number);
    switch (v->style) {
    case SHOWN_SIGNED:
        write_format(&w->out, "%" PRId64, (int64_t)number);
        break;
    case SHOWN_UNSIGNED:
        write_format(&w->out, "%" PRIu64, number);
        break;
    case SHOWN_HEXADECIMAL:
        write_format(&w->out, "%" PRIx64, number);
        break;
    case SHOWN_OCTAL:
        write_format(&w->out, "%" PRIo64, number);
        break;
    case SHOWN_ADDRESS:
        write_format(&w->out, "0x%" PRIx64, number);
        break;
    case SHOWN_DOUBLE:
    case SHOWN_LONG_DOUBLE:
        write_real(&w->out, v->style, (uint64_t[]){number, evaluated(w, v->second)});
        break;
    case SHOWN_WIDE:
        write_format(&w->out, "0x%016" PRIx64 "%016" PRIx64, evaluated(w, v->second), number);
        break;
    case SHOWN_CHARACTER:
        write_text(&w->out, "'");
        write_escaped(&w->out, (uint8_t)number);
        write_format(&w->out, "' (%" PRId64 ")", (int64_t)number);
        break;
    default:
        write_memory(w, v, number);
    }
}

/* A report gives a message one line: "a:\n  b\n c\n" becomes "a: b; c". */
static void join_lines(const char *lines, char *text, size_t capacity)
{
    writer w = writer_to_buffer(text, capacity);
    for (const char *between = ""; *(lines += strspn(lines, " \n"));) {
        size_t length = length_without_blanks(lines, strcspn(lines, "\n"));
        write_text(&w, between);
        write_bytes(&w, lines, length);
        between = length && strchr(":,", lines[length - 1]) ? " " : "; ";
        lines += strcspn(lines, "\n");
    }
}

static void describe(const check *self, const model *witness, char *text, size_t capacity)
{
    const failure *f = (const failure *)self;
    char lines[2 * MESSAGE_BYTES] = "";
    wording w = {writer_to_buffer(lines, sizeof lines), f->text->machine->pool, witness};
    for (size_t i = 0, next = 0; i < f->text->count; i++) {
        while (next < f->value_count && f->values[next].position < i)
            next++;
        char byte = (char)evaluated(&w, f->text->characters[i]);
        if (next < f->value_count && f->values[next].position == i) {
            write_value(&w, &f->values[next]);
            i += PLACEHOLDER_BYTES - 1;
        } else if (byte) {
            write_bytes(&w.out, &byte, 1);
        }
    }
    join_lines(lines[0] ? lines : self->message, text, capacity);
}

static const check failed_assertion = {
    .fails = TERM_TRUE, .kind = FAULT_ASSERTION, .message = "an assertion failed"};

/* A real call would not show the fault by a crash, and would tell the framework of it. */
static _Noreturn void fail_for_good(machine *m, source_line where, check *c)
{
    machine_note_effect(m);
    check_at(m, where, c);
    executor_stop(executor_of(m));
}

void begin_failure(machine *m, source_line where)
{
    check c = failed_assertion;
    if (!doom_at(m, where, &c))
        fail_for_good(m, where, &c);
}

void fail_with(message *text, source_line where)
{
    add_remarks(text);
    failure f = {.check = failed_assertion, .text = text};
    f.check.describe = describe;
    read_values(&f);
    fail_for_good(text->machine, where, &f.check);
}
