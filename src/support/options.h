/* The options. One table gives each one's name, type, default, range and help; the API, files,
 * SYMEXE_OPTIONS, the command's flags and the reference page all derive from it. */
#ifndef SUPPORT_OPTIONS_H
#define SUPPORT_OPTIONS_H

#include <stdint.h>

#include "support/error.h"
#include "support/fault_kind.h"

#define UNLIMITED UINT64_MAX

enum { OPTION_TEXT_BYTES = 4096 };

enum { SEARCH_DFS, SEARCH_BFS, SEARCH_RANDOM, SEARCH_BEST_FIRST, SEARCH_CUSTOM };
enum { CHECK_OFF, CHECK_FAULT, CHECK_FORK };
enum { CONFIRM_OFF, CONFIRM_FAULTS, CONFIRM_ALL, CONFIRM_NATIVE };
enum { BACKEND_AUTO, BACKEND_CADICAL, BACKEND_Z3 };
enum { FORMAT_AUTO, FORMAT_KTEST, FORMAT_RAW };
enum { MERGE_AUTO, MERGE_ON, MERGE_OFF };
enum { STRATEGY_AUTO, STRATEGY_ON, STRATEGY_OFF };
enum { LOG_OFF, LOG_FAULTS, LOG_PATHS };

/* The solver's shortcuts, as bits of the option "solver.stages". */
enum {
    STAGE_REWRITE = 1 << 0, /* rules beyond constant folding, known bits and ranges */
    STAGE_MODEL = 1 << 1,   /* the path's own model */
    STAGE_LOOKUP = 1 << 2,  /* the path's constraints, with order */
    STAGE_BYTES = 1 << 3,   /* sets of feasible values of single bytes */
    STAGE_SLICE = 1 << 4,   /* only the constraints that share variables with the query */
    STAGE_CACHE = 1 << 5,   /* earlier results and models */
    STAGE_MUTATE = 1 << 6,  /* small changes to the path's model */
    STAGE_GUESS = 1 << 7,   /* boundary values, patterns and random words */
    STAGE_WORDS = 1 << 8,   /* algebra on whole words, over the integers and over GF(2) */
    STAGE_ALL = (1 << 9) - 1
};

enum { TRANSLATE_AUTO, TRANSLATE_ON, TRANSLATE_OFF };

/* Plain data, so that a copy is an assignment. Every number is 64 bits wide for the table's sake.
 */
typedef struct {
    uint64_t search, seed;
    uint64_t max_paths, max_depth, max_steps, max_faults;
    uint64_t max_time, solver_timeout; /* nanoseconds */
    uint64_t flip_time, flip_timeout;  /* nanoseconds */
    uint64_t flip_trace_time;          /* nanoseconds */
    uint64_t max_memory;               /* bytes */
    uint64_t solver_backend;
    uint64_t solver_stages; /* those in force, which follow from the next and solver_cache */
    uint64_t chosen_stages;
    uint64_t merge, strict, alloc_may_fail, io_failures, jobs, split;
    uint64_t prune, induction, exhaust, guess, fair;
    uint64_t translate, confirm, coverage, log, out_format, out_corpus;
    uint64_t check[FAULT_KIND_COUNT];     /* CHECK_FAULT for the kinds that have no option */
    char out[OPTION_TEXT_BYTES];          /* empty for none */
    char allow_calls[OPTION_TEXT_BYTES];  /* "getuid,atoi:i32(str)", with no blanks */
    char allow_reads[OPTION_TEXT_BYTES];  /* names with commas between them */
    char solver_cache[OPTION_TEXT_BYTES]; /* "off", "on", or a cache_uri */
    char shard[OPTION_TEXT_BYTES], resume[OPTION_TEXT_BYTES], label[OPTION_TEXT_BYTES];
} options;

void options_init(options *o);

/* On failure these three change nothing, and describe it in `error`. */
sx_status options_set(options *o, const char *name, const char *value, error_record *error);
sx_status options_set_list(options *o, const char *settings, error_record *error);
sx_status options_load(options *o, const char *file, error_record *error);

/* As options_load(), on a file's contents, which a terminator follows. */
sx_status options_read(options *o, const char *text, size_t size, const char *file,
                       error_record *error);

/* Writes a value as text that options_set() accepts. */
sx_status options_get(const options *o, const char *name, char value[OPTION_TEXT_BYTES],
                      error_record *error);

#endif
