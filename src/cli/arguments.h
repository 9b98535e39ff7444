/* The command line. Flags that are library options go straight to the context. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include <symexe/symexe.h>

#include "cli/complain.h"

typedef enum {
    COMMAND_HELP,
    COMMAND_VERSION,
    COMMAND_RUN,
    COMMAND_REPLAY,
    COMMAND_FLIP,
    COMMAND_REPORT,
    COMMAND_EQUIV,
    COMMAND_MERGE,
    COMMAND_FLAGS,
    COMMAND_SPLIT /* only while parsing: it is a run with the option "split" */
} command;

typedef enum {
    DECLARED_ARGUMENT,
    DECLARED_FIXED_ARGUMENT,
    DECLARED_FILE,
    DECLARED_STDIN,
    DECLARED_PACKET
} declared_kind;

/* One flag that puts an input into the world of each path. */
typedef struct {
    declared_kind kind;
    const char *text; /* a file's name, or a fixed argument */
    size_t least, most;
} declaration;

enum { MOST_DECLARATIONS = 64, LONGEST_FILE_NAME = 1000 };

/* Such as "file". */
const char *flag_of(declared_kind kind);

typedef struct {
    command command;
    const char *program, *library, *entry;
    bool has_size;
    size_t least, most;
    bool shows_statistics, prints_json, runs_natively, is_unconfined;
    declaration declared[MOST_DECLARATIONS];
    size_t declared_count;
    const char *data, *values; /* inputs given on the line, in hexadecimal */
    const char *corpus, *results;
    bool watches;
    bool splits, resumes_out;
    /* For equiv. These two functions, like `library`, are written LIB.so:NAME. */
    const char *counterpart, *precondition;
    const char *signature;
    bool inverts;
    char **inputs;
    size_t input_count;
    /* What a replay needs in order to meet the same faults: pairs of a flag and its value. */
    struct kept_flag {
        const char *name, *value;
    } * kept;
    size_t kept_count;
} arguments;

/* Returns false after complaining. It reorders `argv`, which must outlive `out`. */
bool arguments_parse(arguments *out, sx_context *cx, int argc, char **argv);
void arguments_free(arguments *parsed);

/* The context's message without the name of the function, which the user did not call. */
const char *cause_of(const sx_context *cx);

void print_help(FILE *to);

#endif
