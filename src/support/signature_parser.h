/* The parser of a function's signature, RESULT "(" [ "void" | PARAMETER { "," PARAMETER } ] ")".
 * Comparisons and "allow-calls" spell their types differently, so each brings a grammar that reads
 * one result or parameter from the tokens below. */
#ifndef SUPPORT_SIGNATURE_PARSER_H
#define SUPPORT_SIGNATURE_PARSER_H

#include <string.h>

#include "support/text.h"

enum { LONGEST_ARGUMENT_NAME = 63 };

/* Letters, digits and underscores, or nothing. */
typedef struct {
    size_t position, length;
} signature_word;

typedef struct signature_parser signature_parser;

typedef struct {
    bool (*read_result)(signature_parser *p, signature_word type);
    bool (*read_parameter)(signature_parser *p, signature_word type);
    bool allows_spaces;
    bool is_list_item; /* a comma may follow it */
} signature_grammar;

struct signature_parser {
    const signature_grammar *grammar;
    const char *text;
    size_t at;
    error_record *error; /* NULL if the cause is not wanted */
    void *out;           /* the grammar's own */
};

/* Returns whether the text is well formed, as do the functions below that read a part of it. */
bool signature_read(signature_parser *p);

/* The next character, after any spaces that the grammar allows. */
char signature_peek(signature_parser *p);

/* Both pass over `sign` if it comes next. The second words an error if it does not. */
bool signature_take(signature_parser *p, const char *sign);
bool signature_expect(signature_parser *p, const char *sign);

signature_word signature_read_word(signature_parser *p);

/* Decimal or hexadecimal, and at most `most`, which an error calls `limit`. */
bool signature_read_number(signature_parser *p, uint64_t most, const char *limit, uint64_t *number);

static inline bool signature_spells(const signature_parser *p, signature_word w, const char *name)
{
    const char *text = p->text + w.position;
    return *name == *text && strncmp(name, text, w.length) == 0 && !name[w.length];
}

/* Words an error that shows the signature and points at `position`. Returns false. */
bool signature_reject(const char *text, size_t position, error_record *error, const char *format,
                      ...) PRINTF_LIKE(4, 5);

#define SIGNATURE_REJECT(p, position, ...)                                                         \
    signature_reject((p)->text, position, (p)->error, __VA_ARGS__)

/* A word, for "%.*s". */
#define SIGNATURE_SPELLING(p, w)                                                                   \
    (int)((w).length < LONGEST_ARGUMENT_NAME ? (w).length : LONGEST_ARGUMENT_NAME),                \
        (p)->text + (w).position

#endif
