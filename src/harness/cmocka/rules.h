/* The comparisons that cmocka's assertions and expectations share, and how a failed one reads. */
#ifndef HARNESS_CMOCKA_RULES_H
#define HARNESS_CMOCKA_RULES_H

#include "harness/frameworks/message.h"

typedef enum {
    RULE_ANY,
    RULE_VALUE,
    RULE_RANGE, /* the least and the most */
    RULE_SIGNED_RANGE,
    RULE_SET, /* an array and its length */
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
