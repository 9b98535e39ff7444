#include "report/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/earlier_run.h"
#include "report/folder_layout.h"
#include "report/json.h"
#include "report/ktest.h"
#include "report/lcov.h"
#include "support/file.h"

/* Makes missing parents too. Only the last mkdir() can tell why the folder is not there. */
static bool open_top(folder *f, error_record *error)
{
    int cause = 0;
    for (char *slash = strchr(f->path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        cause = mkdir(f->path, 0777) == 0 || errno == EEXIST ? 0 : errno;
        *slash = '/';
    }
    f->top = open(f->path, OPEN_FOLDER);
    if (f->top < 0 && cause)
        errno = cause;
    return f->top >= 0 || fail(f, "make the folder", NULL, "", error);
}

static bool open_shelf(folder *f, size_t shelf, error_record *error)
{
    const char *name = shelves[shelf].name;
    if (mkdirat(f->top, name, 0777) != 0 && errno != EEXIST)
        return fail(f, "make the folder", NULL, name, error);
    f->descriptors[shelf] = openat(f->top, name, OPEN_FOLDER | O_NOFOLLOW);
    if (f->descriptors[shelf] < 0)
        return fail(f, "open", NULL, name, error);
    return shelf == SHARDS || earlier_run_remove_inputs(f, shelf, error);
}

folder *folder_open(heap *h, folder_start start, error_record *error)
{
    const char *name = start.name;
    size_t length = strlen(name);
    if (!length) {
        error_set(error, SX_ERROR_ARGUMENT, "the folder's name is empty");
        return NULL;
    }
    while (length && name[length - 1] == '/')
        length--;
    folder *f = heap_zeroed(h, 1, sizeof *f + length + 1 + LEAF_BYTES);
    if (!f) {
        error_set(error, SX_ERROR_MEMORY, "out of memory");
        return NULL;
    }
    f->memory = h;
    f->raw = start.raw;
    f->counts[CORPUS] = start.resumes ? start.corpus_count : 0;
    f->top = f->descriptors[CORPUS] = f->descriptors[FAULTS] = f->descriptors[SHARDS] = -1;
    memcpy(f->path, name, length);
    f->path[length] = '/';
    f->prefix_length = length + 1;
    if (open_top(f, error) && earlier_run_clear(f, start.resumes, error) &&
        open_shelf(f, CORPUS, error) && open_shelf(f, FAULTS, error))
        return f;
    folder_close(f);
    return NULL;
}

void folder_close(folder *f)
{
    if (!f)
        return;
    for (size_t i = 0; i < SHELF_COUNT; i++)
        if (f->descriptors[i] >= 0)
            close(f->descriptors[i]);
    if (f->top >= 0)
        close(f->top);
    vector_free(f->memory, &f->encoded);
    vector_free(f->memory, &f->waiting.bytes);
    vector_free(f->memory, &f->waiting.ends);
    heap_free(f->memory, f);
}

/* A file that could not be written whole is removed. */
static bool write_new_file(const folder *f, size_t shelf, const char *leaf, const void *bytes,
                           size_t size)
{
    int parent = f->descriptors[shelf];
    int descriptor = openat(parent, leaf, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return false;
    if (f->usual_signals ? file_write_and_close_held(descriptor, bytes, size, f->usual_signals)
                         : file_write_and_close(descriptor, bytes, size))
        return true;
    int cause = errno;
    unlinkat(parent, leaf, 0);
    errno = cause;
    return false;
}

input_name name_of_input(size_t shelf, uint64_t number, bool raw)
{
    input_name name;
    snprintf(name.text, sizeof name.text, "%0*" PRIu64 "%s", shelves[shelf].digits, number,
             raw ? raw_extension : ktest_extension);
    return name;
}

bool encode_input(folder *f, const sx_input *input, bool raw, encoded_input *out,
                  error_record *error)
{
    out->raw = raw;
    if (raw) {
        out->bytes = sx_input_bytes(input, &out->size);
        return true;
    }
    if (!ktest_encode(f->memory, input, &f->encoded))
        return fail(f, "write an input to", NULL, "", error);
    out->bytes = f->encoded.items;
    out->size = f->encoded.count;
    return true;
}

bool shelve_input(folder *f, size_t shelf, encoded_input input, error_record *error)
{
    if (f->has_report && !earlier_run_withdraw_report(f, error))
        return false;
    input_name name = name_of_input(shelf, ++f->counts[shelf], input.raw);
    return write_new_file(f, shelf, name.text, input.bytes, input.size) ||
           fail(f, "write", shelves[shelf].name, name.text, error);
}

/* Raw bytes would not show where a fuzz target's data ends and, say, the time begins. */
static bool has_more_than_data(const sx_input *input)
{
    return sx_input_at(input, 1, NULL, NULL) &&
           strcmp(sx_input_at(input, 0, NULL, NULL), "data") == 0;
}

const char *folder_add_fault(folder *f, const sx_input *input, error_record *error)
{
    encoded_input encoded;
    if (!encode_input(f, input, f->raw && !has_more_than_data(input), &encoded, error) ||
        !shelve_input(f, FAULTS, encoded, error))
        return NULL;
    return path_of(f, shelves[FAULTS].name,
                   name_of_input(FAULTS, f->counts[FAULTS], encoded.raw).text);
}

bool folder_is_raw(const folder *f) { return f->raw; }
uint64_t folder_next_shard(const folder *f) { return f->counts[SHARDS] + 1; }

static bool write_among_shards(folder *f, const char *leaf, const void *bytes, size_t size,
                               error_record *error)
{
    if (f->descriptors[SHARDS] < 0 && !open_shelf(f, SHARDS, error))
        return false;
    unlinkat(f->descriptors[SHARDS], leaf, 0); /* a killed run may have left a draft */
    return write_new_file(f, SHARDS, leaf, bytes, size) ||
           fail(f, "write", shelves[SHARDS].name, leaf, error);
}

sx_status folder_add_shard(folder *f, const void *bytes, size_t size, error_record *error)
{
    input_name name;
    snprintf(name.text, sizeof name.text, SHARD_NAME, ++f->counts[SHARDS]);
    return write_among_shards(f, name.text, bytes, size, error) ? SX_OK : error->status;
}

sx_status folder_set_ledger(folder *f, const void *bytes, size_t size, error_record *error)
{
    const char *shelf = shelves[SHARDS].name;
    if (folder_flush_corpus(f, error) != SX_OK ||
        !write_among_shards(f, ledger_draft_name, bytes, size, error))
        return error->status;
    int shards = f->descriptors[SHARDS];
    bool replaced = renameat(shards, ledger_draft_name, shards, LEDGER_NAME) == 0 ||
                    fail(f, "write", shelf, LEDGER_NAME, error);
    if (!replaced || !earlier_run_remove_shards(f, error))
        return error->status;
    f->earlier_shards = f->counts[SHARDS];
    return SX_OK;
}

/* The ledger goes first, so that it never names a shard that is gone. */
sx_status folder_remove_shards(folder *f, error_record *error)
{
    const char *shelf = shelves[SHARDS].name;
    bool removed =
        (unlinkat(f->descriptors[SHARDS], LEDGER_NAME, 0) == 0 ||
         fail(f, "remove", shelf, LEDGER_NAME, error)) &&
        earlier_run_remove_shards(f, error) &&
        (unlinkat(f->top, shelf, AT_REMOVEDIR) == 0 || fail(f, "remove", NULL, shelf, error));
    return removed ? SX_OK : error->status;
}

/* Returns the text of the report or the coverage, for free(); or NULL when memory runs out. */
static char *render(folder *f, const char *leaf, const sx_report *report, size_t *size)
{
    char *text = NULL;
    FILE *stream = open_memstream(&text, size);
    if (!stream)
        return NULL;
    bool whole = leaf == coverage_name
                     ? lcov_write(report->coverage, stream)
                     : json_write_report(report, path_of(f, NULL, ""), stream) == SX_OK;
    if (fclose(stream) == 0 && whole && text)
        return text;
    free(text);
    errno = ENOMEM;
    return NULL;
}

/* The file appears whole or not at all. */
static bool write_result(folder *f, const char *leaf, const char *draft, const sx_report *report,
                         error_record *error)
{
    size_t size;
    char *text = render(f, leaf, report, &size);
    int descriptor = text ? create(f, draft) : -1;
    bool written = (descriptor >= 0 && file_write_and_close(descriptor, text, size) &&
                    renameat(f->top, draft, f->top, leaf) == 0) ||
                   fail(f, "write", NULL, leaf, error);
    free(text);
    return written;
}

sx_status folder_write_report(folder *f, const sx_report *report, error_record *error)
{
    bool has_lines = report->coverage && report->coverage->totals[MEASURE_LINES].total;
    /* An earlier report of this run must not stand for a later one that could not be written. */
    if ((f->has_report && !earlier_run_withdraw_report(f, error)) ||
        folder_flush_corpus(f, error) != SX_OK ||
        (has_lines && !write_result(f, coverage_name, coverage_draft_name, report, error)) ||
        !write_result(f, report_name, draft_name, report, error))
        return error->status;
    f->has_report = true;
    return SX_OK;
}
