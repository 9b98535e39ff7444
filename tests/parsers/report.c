/* A saved report or tracefile is refused with one complaint, or gives a SARIF log that is JSON with
 * a result for each fault, and a page in which the data's text stays text. */
#include <stdlib.h>
#include <string.h>

#include "cli/page/page.h"
#include "cli/page/sarif.h"
#include "parsers/targets.h"

typedef void renderer(writer *out, const cJSON *report, source_set *sources);

static char *render(renderer *write_all, const cJSON *report, source_set *sources)
{
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    writer out = writer_to_stream(stream);
    write_all(&out, report, sources);
    REQUIRE(fclose(stream) == 0 && !out.failed && !sources->memory.exhausted);
    for (const char *at = text; at < text + size; at += character_at(at).length)
        REQUIRE(*at && character_at(at).valid);
    return text;
}

static void show(const char *report_text, size_t report_size, const char *trace, size_t trace_size)
{
    save_file("report.json", report_text, report_size);
    save_file("coverage.info", trace, trace_size);
    cJSON *report = saved_report_load("report.json");
    REQUIRE(take_complaints() == !report);
    if (!report)
        return;
    source_set sources;
    sources_open(&sources, "report.json", "coverage.info");
    char *html = render(page_write, report, &sources);
    char *sarif = render(sarif_write, report, &sources);
    /* The seeds hold such a tag wherever they hold text. */
    REQUIRE(!strstr(html, "<x"));
    cJSON *log = cJSON_ParseWithOpts(sarif, NULL, true);
    REQUIRE(log && cJSON_GetArraySize(member(first_of(member(log, "runs")), "results")) ==
                       cJSON_GetArraySize(member(report, "faults")));
    cJSON_Delete(log);
    free(html);
    free(sarif);
    sources_close(&sources);
    cJSON_Delete(report);
}

void fuzz_report(const char *data, size_t size)
{
    static const char trace[] = "SF:a.c\nDA:1,1\nBRDA:1,0,0,-\nend_of_record\n";
    show(data, size, trace, strlen(trace));
}

void fuzz_tracefile(const char *data, size_t size)
{
    static const char source_text[] = "int a; /* <x> */\r\n\tint b;\nint c;";
    static const char report[] =
        "{\"generator\":\"symexe\",\"format\":1,\"verdict\":\"proved\",\"complete\":true,"
        "\"reason\":null,\"paths\":1,\"faults\":[],\"gaps\":[],\"assumptions\":[],"
        "\"statistics\":{},\"coverage\":{\"timeline\":[],\"entered_functions\":[],"
        "\"fork_sites\":[],\"solver_sites\":[]}}";
    save_file("a.c", source_text, strlen(source_text));
    show(report, strlen(report), data, size);
}
