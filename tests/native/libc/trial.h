/* One call of a library function, made both by the engine and really. Each buffer is an object of
 * its own with no byte to spare, so a model that reads too far meets a fault. */
#ifndef TESTS_NATIVE_LIBC_TRIAL_H
#define TESTS_NATIVE_LIBC_TRIAL_H

#include <stdbool.h>
#include <string.h>

#include "common/unit.h"
#include "subjects.h"
#include "support/vector.h"

typedef enum {
    GIVEN_NONE,
    GIVEN_NUMBER,
    GIVEN_ANY,
    GIVEN_BUFFER,
    GIVEN_SLOT,
    GIVEN_FUNCTION
} given_kind;

typedef struct {
    given_kind kind;
    uint64_t least, most;
    const char *text;
    size_t count, unit; /* the text is cut, or padded after its terminator, to `count` units */
} given;

/* In a text, each '?' is a byte of the trial's alphabet. */
/* clang-format off */
#define RANGE(low, high) {.kind = GIVEN_NUMBER, .least = (uint64_t)(low), .most = (uint64_t)(high)}
#define NUMBER(x) RANGE(x, x)
#define ANY {.kind = GIVEN_ANY}
#define UNITS(bytes, units, size) {.kind = GIVEN_BUFFER, .text = (bytes), .count = (units), .unit = (size)}
#define ROOMY(text, count) UNITS(text, count, 1)
#define ROOM(count) ROOMY("", count)
#define TEXT(text) ROOMY(text, strlen(text) + 1)
#define BYTES(text) ROOMY(text, strlen(text))
#define WIDE_TEXT(text) UNITS(text, strlen(text) + 1, 4)
#define SLOT {.kind = GIVEN_SLOT, .text = "", .count = 8, .unit = 1} /* for a pointer */
#define FUNCTION(name) {.kind = GIVEN_FUNCTION, .text = (name)}
#define ALPHABET(bytes) .alphabet = (bytes), .letters = sizeof(bytes) - 1
/* clang-format on */

typedef enum { GIVES_WORD, GIVES_INT, GIVES_NOTHING } result_kind;

typedef struct {
    const char *function; /* by name; it counts as exercised */
    result_kind gives;
    given operands[JOB_ARGUMENTS - 1];
    const char *alphabet; /* by default a few telling bytes, with zero */
    size_t letters;
    subject_code *through; /* called instead, with the function as one more, first argument */
    const char *oracle;    /* what is really called, if not the same */
    const char *options;
    bool prints;
    unsigned most_paths; /* 0 for any number */
} trial;

#define THROUGH(code) .through = (subject_code *)(code)

/* On random constants, and symbolically: the result, errno and every buffer agree with glibc's. */
void assert_agrees(const trial *t);

/* These explore all the operands' values. */
void assert_proved(const trial *t);
void assert_assumes(const trial *t, const char *part_of_assumption);
void assert_faults(const trial *t, const char *kind, const char *part_of_message);
void assert_unknown(const trial *t, const char *part_of_gap);
void assert_ends_process(const trial *t);

/* The results lie between the two, as signed numbers, and reach both; `gap` may be NULL. */
void assert_results(const trial *t, int64_t least, int64_t most, const char *gap);

bool was_exercised(const char *name);

#define CALL(name, result, ...) .function = (name), .gives = (result), .operands = __VA_ARGS__
#define AGREES(name, result, ...) assert_agrees(&(trial){CALL(name, result, __VA_ARGS__)})
#define OF(name, ...) (&(trial){CALL(name, GIVES_WORD, __VA_ARGS__)})
#define OF_INT(name, ...) (&(trial){CALL(name, GIVES_INT, __VA_ARGS__)})

#endif
