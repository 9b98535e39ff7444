/* A folder is known for an earlier run's by its report, or by the draft that stands in for the
 * report from a run's start to its end. Below the folder itself no link is ever followed. */
#include "report/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/json.h"
#include "report/ktest.h"
#include "report/lcov.h"
#include "support/file.h"

enum { LEAF_BYTES = 320, OPEN_FOLDER = O_RDONLY | O_DIRECTORY | O_CLOEXEC };
enum { CORPUS, FAULTS, SHARDS, SHELF_COUNT };

static const char report_name[] = "report.json", draft_name[] = DRAFT_NAME;
static const char ledger_draft_name[] = LEDGER_NAME ".partial", shard_extension[] = ".shard";
static const char raw_extension[] = ".bin", ktest_extension[] = ".ktest";
static const char coverage_name[] = "coverage.info";

/* What belongs to one report, and goes with it. The command makes the last two. */
static const char *const companions[] = {coverage_name, "report.html", "report.sarif"};

/* The subfolders, whose files are numbered from 1. */
static const struct {
    const char *name;
    int digits;
} shelves[SHELF_COUNT] = {
    [CORPUS] = {"corpus", 6}, [FAULTS] = {"faults", 4}, [SHARDS] = {SHARDS_SHELF, 4}};

struct folder {
    heap *memory;
    bool raw;
    bool has_report; /* which the next input would make stale */
    int top, descriptors[SHELF_COUNT];
    uint64_t counts[SHELF_COUNT];
    uint64_t earlier_shards; /* the highest number that a resumed run found */
    byte_vector encoded;
    size_t prefix_length;
    char path[]; /* the folder's name and a slash, then room for a name inside it */
};

/* The whole name of `leaf`, which is in the top folder unless `shelf` is given. */
static const char *path_of(folder *f, const char *shelf, const char *leaf)
{
    snprintf(f->path + f->prefix_length, LEAF_BYTES, "%s%s%s", shelf ? shelf : "", shelf ? "/" : "",
             leaf);
    return f->path;
}

static bool fail(folder *f, const char *action, const char *shelf, const char *leaf,
                 error_record *error)
{
    int cause = errno;
    const char *path = path_of(f, shelf, leaf);
    errno = cause;
    file_error(error, action, path);
    return false;
}

static bool refuse(folder *f, const char *shelf, const char *leaf, error_record *error)
{
    error_set(error, SX_ERROR_IO,
              "%s is not from an earlier run, so nothing was written; give the option \"out\" a "
              "new or empty folder",
              excerpt_of(path_of(f, shelf, leaf)).text);
    return false;
}

/* The mode, or 0 if there is no such entry. */
static mode_t mode_of(int parent, const char *name)
{
    struct stat status;
    return fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) == 0 ? status.st_mode : 0;
}

static bool holds_our_report(const folder *f)
{
    char start[sizeof JSON_REPORT_START - 1];
    if (!S_ISREG(mode_of(f->top, report_name)))
        return false;
    int descriptor = openat(f->top, report_name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool ours = read(descriptor, start, sizeof start) == (ssize_t)sizeof start &&
                memcmp(start, JSON_REPORT_START, sizeof start) == 0;
    close(descriptor);
    return ours;
}

static bool holds_draft(const folder *f) { return S_ISREG(mode_of(f->top, draft_name)); }

/* An entry of a shelf or, where that is NULL, of the top folder. */
typedef struct {
    int parent;
    const char *shelf, *name;
} entry;

typedef bool entry_visitor(folder *f, entry e, error_record *error);

static bool visit_entries(folder *f, const char *shelf, entry_visitor *visit, error_record *error)
{
    int descriptor = openat(f->top, shelf ? shelf : ".", OPEN_FOLDER | O_NOFOLLOW);
    DIR *listing = descriptor < 0 ? NULL : fdopendir(descriptor);
    if (!listing) {
        fail(f, "list", shelf, "", error);
        if (descriptor >= 0)
            close(descriptor);
        return false;
    }
    bool going = true;
    while (going) {
        errno = 0;
        const struct dirent *found = readdir(listing);
        if (!found) {
            going = errno == 0 || fail(f, "list", shelf, "", error);
            break;
        }
        if (strcmp(found->d_name, ".") != 0 && strcmp(found->d_name, "..") != 0)
            going = visit(f, (entry){descriptor, shelf, found->d_name}, error);
    }
    closedir(listing);
    return going;
}

static bool is_numbered(const char *name, const char *extension)
{
    size_t digits = strspn(name, "0123456789");
    return digits >= (size_t)shelves[FAULTS].digits && strcmp(name + digits, extension) == 0;
}

static bool belongs_on_shelf(entry e)
{
    if (e.shelf != shelves[SHARDS].name)
        return is_numbered(e.name, raw_extension) || is_numbered(e.name, ktest_extension);
    return is_numbered(e.name, shard_extension) || strcmp(e.name, LEDGER_NAME) == 0 ||
           strcmp(e.name, ledger_draft_name) == 0;
}

/* 0 for a file that has none. */
static uint64_t number_of(entry e) { return strtoull(e.name, NULL, 10); }

static bool refuse_input(folder *f, entry e, error_record *error)
{
    return refuse(f, e.shelf, e.name, error);
}

static bool check_input(folder *f, entry e, error_record *error)
{
    return (belongs_on_shelf(e) && S_ISREG(mode_of(e.parent, e.name))) || refuse_input(f, e, error);
}

static bool check_top_entry(folder *f, entry e, error_record *error)
{
    bool has_report = holds_our_report(f), has_draft = holds_draft(f);
    for (size_t i = 0; i < SHELF_COUNT; i++)
        if (strcmp(e.name, shelves[i].name) == 0 && S_ISDIR(mode_of(e.parent, e.name)))
            return visit_entries(f, shelves[i].name,
                                 has_report || has_draft ? check_input : refuse_input, error);
    for (size_t i = 0; i < COUNT_OF(companions) && (has_report || has_draft); i++)
        if (strcmp(e.name, companions[i]) == 0 && S_ISREG(mode_of(e.parent, e.name)))
            return true;
    return (strcmp(e.name, report_name) == 0 && has_report) ||
           (strcmp(e.name, draft_name) == 0 && has_draft) || refuse(f, NULL, e.name, error);
}

static bool remove_input(folder *f, entry e, error_record *error)
{
    if (!belongs_on_shelf(e))
        return refuse_input(f, e, error);
    return unlinkat(e.parent, e.name, 0) == 0 || fail(f, "remove", e.shelf, e.name, error);
}

static bool remove_unless_resumed(folder *f, entry e, error_record *error)
{
    bool kept = e.shelf == shelves[CORPUS].name && number_of(e) - 1 < f->counts[CORPUS];
    return kept || remove_input(f, e, error);
}

static bool note_earlier_shard(folder *f, entry e, error_record *error)
{
    (void)error;
    if (number_of(e) > f->earlier_shards)
        f->counts[SHARDS] = f->earlier_shards = number_of(e);
    return true;
}

static bool remove_earlier_shard(folder *f, entry e, error_record *error)
{
    return number_of(e) - 1 >= f->earlier_shards || remove_input(f, e, error);
}

static int create(const folder *f, const char *leaf)
{
    return openat(f->top, leaf, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
}

/* The draft comes first, so that the folder can be recognised at every moment. */
static bool withdraw_report(folder *f, error_record *error)
{
    int draft = create(f, draft_name);
    if (draft < 0 || close(draft) != 0)
        return fail(f, "create", NULL, draft_name, error);
    if (unlinkat(f->top, report_name, 0) != 0 && errno != ENOENT)
        return fail(f, "remove", NULL, report_name, error);
    for (size_t i = 0; i < COUNT_OF(companions); i++)
        if (unlinkat(f->top, companions[i], 0) != 0 && errno != ENOENT)
            return fail(f, "remove", NULL, companions[i], error);
    f->has_report = false;
    return true;
}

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
    return shelf == SHARDS || visit_entries(f, name, remove_unless_resumed, error);
}

/* Most runs leave no shards, so that shelf is made on demand. */
static bool clear_shards(folder *f, bool resumes, error_record *error)
{
    const char *name = shelves[SHARDS].name;
    if (!mode_of(f->top, name))
        return true;
    if (resumes)
        return visit_entries(f, name, note_earlier_shard, error);
    return visit_entries(f, name, remove_input, error) &&
           (unlinkat(f->top, name, AT_REMOVEDIR) == 0 || fail(f, "remove", NULL, name, error));
}

folder *folder_open(heap *h, const char *name, bool raw, error_record *error)
{
    return folder_open_as(h, (folder_start){.name = name, .raw = raw}, error);
}

folder *folder_open_as(heap *h, folder_start start, error_record *error)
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
    if (open_top(f, error) && visit_entries(f, NULL, check_top_entry, error) &&
        withdraw_report(f, error) && clear_shards(f, start.resumes, error) &&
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
    heap_free(f->memory, f);
}

/* Three system calls. A file that could not be written whole is removed. */
static bool write_new_file(int parent, const char *leaf, const void *bytes, size_t size)
{
    int descriptor = openat(parent, leaf, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return false;
    if (file_write_and_close(descriptor, bytes, size))
        return true;
    int cause = errno;
    unlinkat(parent, leaf, 0);
    errno = cause;
    return false;
}

static bool write_input(folder *f, int parent, const char *leaf, const sx_input *input, bool raw)
{
    if (!raw)
        return ktest_encode(f->memory, input, &f->encoded) &&
               write_new_file(parent, leaf, f->encoded.items, f->encoded.count);
    size_t size;
    const void *bytes = sx_input_bytes(input, &size);
    return write_new_file(parent, leaf, bytes, size);
}

typedef struct {
    char text[32];
} input_name;

/* Raw bytes would not show where a fuzz target's data ends and, say, the time begins. */
static bool has_more_than_data(const sx_input *input)
{
    return sx_input_at(input, 1, NULL, NULL) &&
           strcmp(sx_input_at(input, 0, NULL, NULL), "data") == 0;
}

static bool add_input(folder *f, size_t shelf, const sx_input *input, input_name *name,
                      error_record *error)
{
    if (f->has_report && !withdraw_report(f, error))
        return false;
    bool raw = f->raw && !(shelf == FAULTS && has_more_than_data(input));
    snprintf(name->text, sizeof name->text, "%0*" PRIu64 "%s", shelves[shelf].digits,
             ++f->counts[shelf], raw ? raw_extension : ktest_extension);
    return write_input(f, f->descriptors[shelf], name->text, input, raw) ||
           fail(f, "write", shelves[shelf].name, name->text, error);
}

sx_status folder_add_to_corpus(folder *f, const sx_input *input, error_record *error)
{
    input_name name;
    return add_input(f, CORPUS, input, &name, error) ? SX_OK : error->status;
}

const char *folder_add_fault(folder *f, const sx_input *input, error_record *error)
{
    input_name name;
    if (!add_input(f, FAULTS, input, &name, error))
        return NULL;
    return path_of(f, shelves[FAULTS].name, name.text);
}

bool folder_is_raw(const folder *f) { return f->raw; }
uint64_t folder_corpus_count(const folder *f) { return f->counts[CORPUS]; }
uint64_t folder_next_shard(const folder *f) { return f->counts[SHARDS] + 1; }

void folder_corpus_name(const char *folder_name, uint64_t number, bool raw, char *name, size_t room)
{
    snprintf(name, room, "%s/%s/%0*" PRIu64 "%s", folder_name, shelves[CORPUS].name,
             shelves[CORPUS].digits, number, raw ? raw_extension : ktest_extension);
}

static bool write_among_shards(folder *f, const char *leaf, const void *bytes, size_t size,
                               error_record *error)
{
    if (f->descriptors[SHARDS] < 0 && !open_shelf(f, SHARDS, error))
        return false;
    unlinkat(f->descriptors[SHARDS], leaf, 0); /* a killed run may have left a draft */
    return write_new_file(f->descriptors[SHARDS], leaf, bytes, size) ||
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
    if (!write_among_shards(f, ledger_draft_name, bytes, size, error))
        return error->status;
    int shards = f->descriptors[SHARDS];
    bool replaced = renameat(shards, ledger_draft_name, shards, LEDGER_NAME) == 0 ||
                    fail(f, "write", shelf, LEDGER_NAME, error);
    return replaced && visit_entries(f, shelf, remove_earlier_shard, error) ? SX_OK : error->status;
}

/* Writes the draft or the coverage. */
static bool write_result(folder *f, const char *leaf, const sx_report *report)
{
    int descriptor = create(f, leaf);
    if (descriptor < 0)
        return false;
    FILE *stream = fdopen(descriptor, "w");
    if (stream &&
        (leaf == coverage_name ? lcov_write(report->coverage, stream)
                               : json_write_report(report, path_of(f, NULL, ""), stream) == SX_OK))
        return fclose(stream) == 0;
    int cause = errno;
    if (stream)
        fclose(stream);
    else
        close(descriptor);
    errno = cause;
    return false;
}

sx_status folder_write_report(folder *f, const sx_report *report, error_record *error)
{
    bool has_lines = report->coverage && report->coverage->totals[MEASURE_LINES].total;
    if (has_lines && !write_result(f, coverage_name, report)) {
        fail(f, "write", NULL, coverage_name, error);
        return error->status;
    }
    if (!write_result(f, draft_name, report) ||
        renameat(f->top, draft_name, f->top, report_name) != 0) {
        fail(f, "write", NULL, report_name, error);
        return error->status;
    }
    f->has_report = true;
    return SX_OK;
}
