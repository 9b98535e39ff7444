#include "support/option_table.h"

#include <string.h>

#include "support/text.h"
#include "support/vector.h"

#define FIELD(field) .offset = offsetof(options, field)
#define KEYWORD(name, field, words, initial, help)                                                 \
    {                                                                                              \
        {name, words, initial, help}, OPTION_KEYWORD, FIELD(field)                                 \
    }
#define LIMIT(name, field, type, words, minimum, initial, help)                                    \
    {                                                                                              \
        {name, words ", or unlimited", initial, help}, type, FIELD(field),                         \
            .least = (minimum), .most = UNLIMITED, .is_limit = true                                \
    }
#define COUNT_LIMIT(name, field, initial, help)                                                    \
    LIMIT(name, field, OPTION_COUNT, "a number from 1", 1, initial, help)
#define TIME_LIMIT(name, field, initial, help)                                                     \
    LIMIT(name, field, OPTION_DURATION, "a duration above 0, such as 200ms, 1.5s or 5m", 1,        \
          initial, help)
#define SWITCH(name, field, initial, help) KEYWORD(name, field, "off|on", initial, help)
#define STRATEGY(name, field, help) KEYWORD(name, field, "auto|on|off", "auto", help)
#define CHECK(name, kind, initial, help)                                                           \
    KEYWORD("check." name, check[kind], "off|fault", initial, help)
#define FORKING_CHECK(name, kind, initial, help)                                                   \
    KEYWORD("check." name, check[kind], "off|fault|fork", initial, help)

static const option table[] = {
    KEYWORD("search", search, "dfs|bfs|random|best-first|custom", "dfs",
            "Which waiting path runs next."),
    {{"seed", "a number of up to 64 bits", "0", "Starts the random choices of a search."},
     OPTION_COUNT,
     FIELD(seed),
     .most = UINT64_MAX},
    COUNT_LIMIT("max-paths", max_paths, "unlimited", "Ends the run after this many paths."),
    LIMIT("max-depth", max_depth, OPTION_COUNT, "a number", 0, "5000",
          "The most forks on one path."),
    COUNT_LIMIT("max-steps", max_steps, "500000000",
                "The most instructions or API calls on one path."),
    TIME_LIMIT("max-time", max_time, "5m", "Ends the run after this long."),
    LIMIT("max-memory", max_memory, OPTION_SIZE, "a size above 0, such as 512M or 2G", 1, "2G",
          "Ends the run when it holds this much memory."),
    COUNT_LIMIT("max-faults", max_faults, "100", "Ends the run after this many distinct faults."),
    TIME_LIMIT("solver.timeout", solver_timeout, "30s", "The most time for one query."),
    KEYWORD("solver.backend", solver_backend, "auto|cadical|z3", "auto",
            "What decides the queries that no shortcut answers."),
    {{"solver.stages",
      "all, none, or a list of rewrite, model, lookup, bytes, slice, cache, mutate, guess and "
      "words, such as model,bytes or all,-cache",
      "all", "The shortcuts that are tried before the back end."},
     OPTION_STAGES,
     FIELD(chosen_stages)},
    {{"solver.cache", "off|on|lmdb:FILE|redis://HOST:PORT|redis+unix:SOCKET", "on",
      "Reuses earlier results and models, in memory; a file or a server also shares the slow ones "
      "between runs."},
     OPTION_CACHE,
     FIELD(solver_cache)},
    TIME_LIMIT("flip.time", flip_time, "500ms", "The most CPU time for one seed of a fuzz target."),
    TIME_LIMIT("flip.timeout", flip_timeout, "50ms",
               "Takes the place of solver.timeout for such a seed."),
    TIME_LIMIT("flip.trace-time", flip_trace_time, "unlimited",
               "Shortens the trace of such a seed to this much CPU time."),
    KEYWORD("confirm", confirm, "off|faults|all|native", "faults",
            "Replays the input of each fault, or of every path; native also runs a fault in "
            "compiled code on the processor."),
    KEYWORD("log", log, "off|faults|paths", "off",
            "Writes each fault, or each path too, to standard error."),
    {{"out", "a folder's name, or nothing", "", "Where to save the inputs and report.json."},
     OPTION_FOLDER,
     FIELD(out)},
    KEYWORD("out.format", out_format, "auto|ktest|raw", "auto",
            "The form of saved inputs; auto is raw for fuzz targets and else ktest."),
    SWITCH("out.corpus", out_corpus, "on",
           "Saves an input for each path; with off, only those of faults are saved."),
    SWITCH("coverage", coverage, "off",
           "Measures which compiled code runs, and where the forks and the solver's time go."),
    KEYWORD("merge", merge, "auto|on|off", "auto",
            "Goes on as one path where the sides of a branch in compiled code soon meet; auto is "
            "on unless an input is collected for each path."),
    STRATEGY("search.prune", prune,
             "Explores once the paths of compiled code that can no longer differ."),
    STRATEGY("search.induction", induction,
             "Proves loops in compiled code by guessing invariants and checking them."),
    STRATEGY("search.exhaust", exhaust,
             "Tries one by one the values of an address or an argument that has few."),
    STRATEGY("search.guess", guess,
             "Runs compiled code on boundary values, patterns and random inputs."),
    STRATEGY(
        "search.fair", fair,
        "Has a depth-first search of compiled code leave a deep path for others now and then."),
    KEYWORD("translate", translate, "auto|on|off", "auto",
            "Runs compiled code as code that is generated at run time: auto for the parts that run "
            "often, on for all. With off, or where the system refuses that, it is interpreted."),
    SWITCH("strict", strict, "off", "Gives unknown where a bad access may have been missed."),
    SWITCH("alloc-may-fail", alloc_may_fail, "off",
           "Also explores the failure of each allocation in compiled code."),
    {{"allow-calls", "functions with commas between them, such as getuid,atoi:i32(str), or nothing",
      "", "Outside functions that compiled code may really call."},
     OPTION_FUNCTIONS,
     FIELD(allow_calls)},
    {{"allow-reads", "files and folders with commas between them, or nothing", "",
      "Real files that compiled code may read; what it writes goes to a copy."},
     OPTION_FOLDER,
     FIELD(allow_reads)},
    {{"io-failures", "a number up to 1000", "0",
      "Also explores up to this many failed or short calls on files and sockets in a path."},
     OPTION_COUNT,
     FIELD(io_failures),
     .most = 1000},
    {{"jobs", "a number from 1 to 1024", "1", "The worker processes that share the search."},
     OPTION_COUNT,
     FIELD(jobs),
     .least = 1,
     .most = 1024},
    {{"split", "a number up to 1000000, or 0 for none", "0",
      "Stops once the search divides into this many shards, and saves them."},
     OPTION_COUNT,
     FIELD(split),
     .most = 1000000},
    {{"shard", "a file's name, or nothing", "", "Explores just this shard."},
     OPTION_FOLDER,
     FIELD(shard)},
    {{"resume", "a folder's name, or nothing", "", "Goes on with the run that stopped there."},
     OPTION_FOLDER,
     FIELD(resume)},
    {{"label", "any text", "", "Tells apart the shards of searches that start in one function."},
     OPTION_FOLDER,
     FIELD(label)},
    CHECK("abort", FAULT_ABORT, "fault", "A call of abort(), or an uncaught exception."),
    CHECK("out-of-bounds-read", FAULT_OUT_OF_BOUNDS_READ, "fault", "A read outside its object."),
    CHECK("out-of-bounds-write", FAULT_OUT_OF_BOUNDS_WRITE, "fault", "A write outside its object."),
    CHECK("null-dereference", FAULT_NULL_DEREFERENCE, "fault", "An access through a null pointer."),
    CHECK("invalid-pointer", FAULT_INVALID_POINTER, "fault",
          "An access through a pointer to no object."),
    CHECK("read-only-write", FAULT_READ_ONLY_WRITE, "fault", "A write to read-only memory."),
    CHECK("use-after-free", FAULT_USE_AFTER_FREE, "fault", "An access to a freed object."),
    CHECK("double-free", FAULT_DOUBLE_FREE, "fault", "Freeing an object twice."),
    CHECK("invalid-free", FAULT_INVALID_FREE, "fault", "Freeing what no allocation returned."),
    CHECK("stack-overflow", FAULT_STACK_OVERFLOW, "fault", "Compiled code runs out of stack."),
    CHECK("division-by-zero", FAULT_DIVISION_BY_ZERO, "fault", "A divisor of zero."),
    CHECK("division-overflow", FAULT_DIVISION_OVERFLOW, "fault",
          "A signed type's minimum divided by -1."),
    FORKING_CHECK("signed-overflow", FAULT_SIGNED_OVERFLOW, "fault",
                  "A signed result that does not fit, in a checked build or sx_compute()."),
    FORKING_CHECK("oversized-shift", FAULT_OVERSIZED_SHIFT, "fault",
                  "A shift by the type's width or more, in a checked build or sx_compute()."),
    FORKING_CHECK("unsigned-wrap", FAULT_UNSIGNED_WRAP, "off",
                  "An unsigned result of sx_compute() that wraps around."),
    FORKING_CHECK("lossy-cast", FAULT_LOSSY_CAST, "off", "An sx_cast() that drops bits."),
    FORKING_CHECK("sign-change", FAULT_SIGN_CHANGE, "off", "An sx_cast() that changes the sign."),
    CHECK("leak", FAULT_LEAK, "off", "An allocation that is not freed by the end of its path."),
    CHECK("overlap", FAULT_OVERLAP, "fault", "A copy whose source and target must not overlap."),
    CHECK("uninitialized", FAULT_UNINITIALIZED, "off",
          "A branch or an address that depends on unwritten memory."),
};

const option *option_at(size_t index) { return index < COUNT_OF(table) ? &table[index] : NULL; }

const sx_option_info *sx_option_at(size_t index)
{
    const option *entry = option_at(index);
    return entry ? &entry->info : NULL;
}

static int folded(char c) { return c == '_' ? '-' : to_lower(c); }

bool spells(const char *text, size_t length, const char *word)
{
    if (length != strcspn(word, "|"))
        return false;
    for (size_t i = 0; i < length; i++)
        if (folded(text[i]) != folded(word[i]))
            return false;
    return true;
}

int keyword_index(const char *text, size_t length, const char *words)
{
    int index = 0;
    for (; !spells(text, length, words); index++, words++) {
        words = strchr(words, '|');
        if (!words)
            return -1;
    }
    return index;
}

enum { COMPARED_BYTES = 64 };

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

/* Levenshtein's distance. */
static size_t edit_distance(const char *typed, const char *known)
{
    size_t row[COMPARED_BYTES + 1];
    size_t length = strnlen(typed, COMPARED_BYTES);
    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (; *known; known++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            size_t replaced = diagonal + (folded(typed[i - 1]) != *known);
            diagonal = row[i];
            row[i] = smaller(replaced, smaller(row[i], row[i - 1]) + 1);
        }
    }
    return row[length];
}

/* People leave out the first word, as in "timeout", so the rest of a name counts nearly as well. */
static size_t name_distance(const char *typed, const char *known)
{
    const char *mark = strpbrk(known, ".-");
    size_t distance = edit_distance(typed, known);
    return mark ? smaller(distance, edit_distance(typed, mark + 1) + 1) : distance;
}

const option *option_named(const char *name, error_record *error)
{
    size_t length = strlen(name);
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (spells(name, length, table[i].info.name))
            return &table[i];
    const char *nearest = table[0].info.name;
    for (size_t i = 1; i < COUNT_OF(table); i++)
        if (name_distance(name, table[i].info.name) < name_distance(name, nearest))
            nearest = table[i].info.name;
    error_set(error, SX_ERROR_OPTION, "unknown option \"%s\"; the nearest is \"%s\"",
              excerpt_of(name).text, nearest);
    return NULL;
}
