/* The message of a failed assertion. Its characters may be symbolic, and are worked out once the
 * fault's input has been chosen.
 *
 * Printing a symbolic number forks for each count of digits, and a string for each kind of each
 * character. So where a framework prints one, it is given a short placeholder instead, which it
 * carries into its message like any text. `EXPECT_EQ(n, 5)` gives "n Which is: <1>", and the fault
 * has the value of `n` in place of <1>. */
#ifndef HARNESS_FRAMEWORKS_MESSAGE_H
#define HARNESS_FRAMEWORKS_MESSAGE_H

#include "harness/frameworks/site.h"
#include "support/text.h"

/* Where a check's description is written, and the input that it is of. */
typedef struct {
    writer out;
    term_pool *pool;
    const model *witness;
} wording;

static inline uint64_t evaluated(const wording *w, value x)
{
    return is_constant(x) ? x.bits : term_evaluate(w->pool, x.symbolic, w->witness);
}

/* As inside the quotes of a C string. */
void write_escaped(writer *w, uint8_t byte);

/* It lives in scratch memory. What does not fit is dropped, and zeros are left out in the end. */
typedef struct {
    machine *machine;
    value *characters;
    size_t count;
} message;

message message_start(machine *m);
void message_add(message *text, const char *words);
void message_add_memory(message *text, value address, value size);
void message_add_string(message *text, value address);

/* A stack of remarks that go into the message of any failure, such as SCOPED_TRACE() makes. */
void remark_push(const message *text);
void remark_pop(machine *m);

/* Comes before code is run to word a failure that is certain. If the words are not needed, it makes
 * the fault itself. */
void begin_failure(machine *m, source_line where);

/* An assertion fault for all the path's inputs. A line has one, whatever its messages. */
_Noreturn void fail_with(message *text, source_line where);

typedef enum {
    SHOWN_SIGNED,
    SHOWN_UNSIGNED,
    SHOWN_HEXADECIMAL,
    SHOWN_OCTAL,
    SHOWN_ADDRESS,
    SHOWN_CHARACTER,   /* in quotes, and then its code */
    SHOWN_DOUBLE,      /* its bits, and its precision */
    SHOWN_LONG_DOUBLE, /* its two words */
    SHOWN_WIDE,        /* the low and the high half of 128 bits */
    SHOWN_TEXT,
    SHOWN_QUOTED,
    SHOWN_BYTES
} shown_style;

/* Each gives the address of a terminated placeholder, which is valid until the next. */
value placeholder_for_number(machine *m, shown_style style, value number, value second);
value placeholder_for_memory(machine *m, shown_style style, value address, value size);
enum { PLACEHOLDER_BYTES = 10 };

/* For a path that ends well: if it has made a placeholder, says what that takes for granted. */
void note_placeholders(machine *m);

#endif
