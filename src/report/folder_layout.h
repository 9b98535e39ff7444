/* What the files that keep a folder share: the names in it, and its open state. */
#ifndef REPORT_FOLDER_LAYOUT_H
#define REPORT_FOLDER_LAYOUT_H

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

#include "report/folder.h"
#include "report/ktest.h"
#include "support/file.h"

enum { LEAF_BYTES = 320, OPEN_FOLDER = O_RDONLY | O_DIRECTORY | O_CLOEXEC };
enum { CORPUS, FAULTS, SHARDS, SHELF_COUNT };

static const char report_name[] = "report.json", draft_name[] = DRAFT_NAME;
static const char ledger_draft_name[] = LEDGER_NAME ".partial", shard_extension[] = ".shard";
static const char raw_extension[] = ".bin", ktest_extension[] = ".ktest";
static const char coverage_name[] = "coverage.info";
static const char coverage_draft_name[] = TEMPORARY_PREFIX "coverage";

/* The subfolders, whose files are numbered from 1. */
static const struct {
    const char *name;
    int digits;
} shelves[SHELF_COUNT] = {
    [CORPUS] = {"corpus", 6}, [FAULTS] = {"faults", 4}, [SHARDS] = {SHARDS_SHELF, 4}};

/* Inputs that wait to join the corpus, as their files' contents, end to end. */
typedef struct {
    byte_vector bytes;
    VECTOR(size_t) ends;
    uint64_t most; /* that may wait; 0 until a batch has been timed */
} corpus_batch;

struct folder {
    heap *memory;
    bool raw;
    bool has_report; /* which the next input would make stale */
    int top, descriptors[SHELF_COUNT];
    uint64_t counts[SHELF_COUNT];
    uint64_t earlier_shards; /* the highest number that the next ledger replaces */
    byte_vector encoded;
    corpus_batch waiting;
    const sigset_t *usual_signals; /* NULL unless file_hold_signals() is in force */
    size_t prefix_length;
    char path[]; /* the folder's name and a slash, then room for a name inside it */
};

/* The whole name of `leaf`, which is in the top folder unless `shelf` is given. */
static inline const char *path_of(folder *f, const char *shelf, const char *leaf)
{
    snprintf(f->path + f->prefix_length, LEAF_BYTES, "%s%s%s", shelf ? shelf : "", shelf ? "/" : "",
             leaf);
    return f->path;
}

static inline bool fail(folder *f, const char *action, const char *shelf, const char *leaf,
                        error_record *error)
{
    int cause = errno;
    const char *path = path_of(f, shelf, leaf);
    errno = cause;
    file_error(error, action, path);
    return false;
}

static inline int create(const folder *f, const char *leaf)
{
    return openat(f->top, leaf, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
}

typedef struct {
    char text[32];
} input_name;

input_name name_of_input(size_t shelf, uint64_t number, bool raw);

typedef struct {
    const void *bytes;
    size_t size;
    bool raw;
} encoded_input;

/* The result is valid until the next call, and for as long as `input`. */
bool encode_input(folder *f, const sx_input *input, bool raw, encoded_input *out,
                  error_record *error);

/* Writes the shelf's next file. */
bool shelve_input(folder *f, size_t shelf, encoded_input input, error_record *error);

#endif
