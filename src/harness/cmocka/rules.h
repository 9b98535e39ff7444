/* The comparisons that cmocka's assertions and expectations share, and how a failed one reads. */
#ifndef HARNESS_CMOCKA_RULES_H
#define HARNESS_CMOCKA_RULES_H

#include "native/libc/call.h"
#include "path/check.h"

/* The __FILE__ and __LINE__ that cmocka's macros pass on. They need no debug information, and
 * stay right where an optimiser has merged two calls. */
typedef struct {
    value file, line;
    bool is_past; /* the code has left that place, so the call stack is not its own */
} source_line;

static inline source_line source_line_at(machine *m, unsigned file_argument)
{
    return (source_line){machine_argument(m, file_argument),
                         widened(m, int_argument(m, file_argument + 1)), false};
}

/* A name, an expression or a file's name that a macro passed, in scratch memory. */
const char *macro_text(machine *m, value text);

/* Makes the check at that line. Like machine_check(), it returns only if the path lives on. */
void check_at(machine *m, source_line where, check *c);

/* An assertion fault for the inputs that meet `fails`. */
void fail_if(machine *m, source_line where, value fails, const char *format, ...) PRINTF_LIKE(4, 5);

typedef enum {
    RULE_ANY,
    RULE_VALUE,
    RULE_RANGE, /* the least and the most */
    RULE_SET,   /* an array and its length */
    RULE_STRING,
    RULE_MEMORY, /* a block and its size */
    RULE_CUSTOM  /* a function and its data */
} rule_kind;

enum { MOST_RULE_OPERANDS = 2 };

typedef struct {
    rule_kind kind;
    bool inverted;
    value operands[MOST_RULE_OPERANDS];
} rule;

/* The rule that the running model's name stands for, with its operands from the argument `*next`
 * onwards. Steps `*next` past them. */
rule rule_of_model(machine *m, unsigned *next);

/* A fault for the inputs on which `actual` breaks the rule. The message opens with `topic`. */
void rule_enforce(machine *m, const rule *r, value actual, source_line where, const char *topic);

#endif
