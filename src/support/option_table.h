/* The table of options, and how names and keywords are matched. */
#ifndef SUPPORT_OPTION_TABLE_H
#define SUPPORT_OPTION_TABLE_H

#include "support/options.h"

typedef enum {
    OPTION_KEYWORD, /* stored as its index in the list of `info.values` */
    OPTION_COUNT,
    OPTION_DURATION,
    OPTION_SIZE,
    OPTION_STAGES,
    OPTION_FOLDER,
    OPTION_FUNCTIONS,
    OPTION_CACHE, /* a switch or a cache_uri, stored as text */
} option_type;

typedef struct {
    sx_option_info info;
    option_type type;
    bool is_limit;        /* a number that also takes "unlimited" */
    size_t offset;        /* of the field in `options` */
    uint64_t least, most; /* of a number */
} option;

/* NULL past the last. */
const option *option_at(size_t index);

/* NULL, with the nearest name in `error`, if there is no such option. */
const option *option_named(const char *name, error_record *error);

/* Whether the first `length` bytes of `text` spell the whole of `word`, which ends at a terminator
 * or a '|'. Case does not matter, and '_' is '-'. */
bool spells(const char *text, size_t length, const char *word);

/* The index in "a|b|c" of the word that the text spells, or -1. */
int keyword_index(const char *text, size_t length, const char *words);

#endif
