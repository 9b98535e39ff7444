/* The program behind symexe report: it turns a run's report into report.html and report.sarif. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/complain.h"
#include "cli/page/page.h"
#include "cli/page/sarif.h"
#include "support/file.h"

enum { LEAF_ROOM = 32 };

typedef struct {
    char text[PATH_MAX + LEAF_ROOM];
} file_path;

static file_path inside(const char *folder, const char *leaf)
{
    file_path path;
    snprintf(path.text, sizeof path.text, "%.*s%s%s", PATH_MAX, folder,
             folder[strlen(folder) - 1] == '/' ? "" : "/", leaf);
    return path;
}

typedef void renderer(writer *out, const cJSON *report, source_set *sources);

/* The file appears whole or not at all. */
static bool render(const char *file, renderer *write_all, const cJSON *report, source_set *sources)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return complain("out of memory");
    writer out = writer_to_stream(stream);
    write_all(&out, report, sources);
    bool whole = fclose(stream) == 0 && !out.failed && !sources->memory.exhausted;
    bool saved = whole && file_replace(file, text, size);
    error_record error = {.message = "out of memory"};
    if (whole && !saved)
        file_error(&error, "write", file);
    free(text);
    if (saved)
        puts(file);
    return saved || complain("%s", error.message);
}

static bool has_ended(const char *folder)
{
    if (!*folder)
        return complain("the folder's name is empty");
    return access(inside(folder, "report.json").text, F_OK) == 0 ||
           access(inside(folder, "report.json.partial").text, F_OK) != 0 ||
           complain("the run in %s is still going or was killed, so it has no report", folder);
}

static int render_report(const char *folder)
{
    cJSON *report =
        has_ended(folder) ? saved_report_load(inside(folder, "report.json").text) : NULL;
    if (!report)
        return EXIT_ERROR;
    source_set sources;
    sources_open(&sources, inside(folder, "report.json").text,
                 inside(folder, "coverage.info").text);
    bool written = render(inside(folder, "report.html").text, page_write, report, &sources) &&
                   render(inside(folder, "report.sarif").text, sarif_write, report, &sources);
    sources_close(&sources);
    cJSON_Delete(report);
    return written ? EXIT_SUCCESS : EXIT_ERROR;
}

int main(int argc, char **argv)
{
    if (argc == 2 && argv[1][0] != '-')
        return render_report(argv[1]);
    complain("usage: symexe report DIR");
    return EXIT_ERROR;
}
