/* A folder is known for an earlier run's by its report, or by the draft that stands in for the
 * report from a run's start to its end. Below the folder itself no link is ever followed. */
#include "report/earlier_run.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/folder_layout.h"
#include "report/json.h"

/* What belongs to one report, and goes with it. The command makes the last two. */
static const char *const companions[] = {coverage_name, "report.html", "report.sarif"};

/* The command makes this folder, with a folder NUMBER and a script NUMBER.sh for each fault. */
static const char reproducers_name[] = "reproducers";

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

/* A kill left it, in the writing of a companion. */
static bool is_temporary(entry e)
{
    return strncmp(e.name, TEMPORARY_PREFIX, strlen(TEMPORARY_PREFIX)) == 0 &&
           S_ISREG(mode_of(e.parent, e.name));
}

static bool remove_if_temporary(folder *f, entry e, error_record *error)
{
    return !is_temporary(e) || unlinkat(e.parent, e.name, 0) == 0 ||
           fail(f, "remove", NULL, e.name, error);
}

static bool check_reproducer(folder *f, entry e, error_record *error)
{
    return is_numbered(e.name, "") || is_numbered(e.name, ".sh") || refuse_input(f, e, error);
}

/* With all that it holds, since the program may have been run there. */
static bool remove_tree(folder *f, entry e, error_record *error)
{
    char inner[PATH_MAX];
    snprintf(inner, sizeof inner, "%s%s%s", e.shelf ? e.shelf : "", e.shelf ? "/" : "", e.name);
    bool is_folder = S_ISDIR(mode_of(e.parent, e.name));
    if (is_folder && !visit_entries(f, inner, remove_tree, error))
        return false;
    return unlinkat(e.parent, e.name, is_folder ? AT_REMOVEDIR : 0) == 0 || errno == ENOENT ||
           fail(f, "remove", e.shelf, e.name, error);
}

static bool check_top_entry(folder *f, entry e, error_record *error)
{
    bool has_report = holds_our_report(f), has_draft = holds_draft(f);
    for (size_t i = 0; i < SHELF_COUNT; i++)
        if (strcmp(e.name, shelves[i].name) == 0 && S_ISDIR(mode_of(e.parent, e.name)))
            return visit_entries(f, shelves[i].name,
                                 has_report || has_draft ? check_input : refuse_input, error);
    if ((has_report || has_draft) && strcmp(e.name, reproducers_name) == 0 &&
        S_ISDIR(mode_of(e.parent, e.name)))
        return visit_entries(f, reproducers_name, check_reproducer, error);
    for (size_t i = 0; i < COUNT_OF(companions) && (has_report || has_draft); i++)
        if (strcmp(e.name, companions[i]) == 0 && S_ISREG(mode_of(e.parent, e.name)))
            return true;
    return (strcmp(e.name, report_name) == 0 && has_report) ||
           (is_temporary(e) && (has_report || has_draft)) ||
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

/* The report becomes the draft, so that the folder can be recognised at every moment, and so that a
 * full disk cannot leave it standing as if it were this run's. */
bool earlier_run_withdraw_report(folder *f, error_record *error)
{
    if (renameat(f->top, report_name, f->top, draft_name) != 0 && errno != ENOENT)
        return fail(f, "remove", NULL, report_name, error);
    f->has_report = false;
    for (size_t i = 0; i < COUNT_OF(companions); i++)
        if (unlinkat(f->top, companions[i], 0) != 0 && errno != ENOENT)
            return fail(f, "remove", NULL, companions[i], error);
    int draft = create(f, draft_name);
    return (draft >= 0 && close(draft) == 0) || fail(f, "create", NULL, draft_name, error);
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

bool earlier_run_clear(folder *f, bool resumes, error_record *error)
{
    return visit_entries(f, NULL, check_top_entry, error) &&
           earlier_run_withdraw_report(f, error) &&
           visit_entries(f, NULL, remove_if_temporary, error) &&
           (!mode_of(f->top, reproducers_name) ||
            remove_tree(f, (entry){f->top, NULL, reproducers_name}, error)) &&
           clear_shards(f, resumes, error);
}

bool earlier_run_remove_inputs(folder *f, size_t shelf, error_record *error)
{
    return visit_entries(f, shelves[shelf].name, remove_unless_resumed, error);
}

bool earlier_run_remove_shards(folder *f, error_record *error)
{
    return visit_entries(f, shelves[SHARDS].name, remove_earlier_shard, error);
}
