#include "cli/page/page.h"

#include <string.h>

static void emit_head(page *p)
{
    emit(p,
         "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
         "<meta http-equiv=Content-Security-Policy"
         " content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
         "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
         "<title>symexe: %s</title>\n<style>\n",
         text_of(p->report, "verdict"));
    for (const char *const *rule = page_style; *rule; rule++) {
        write_text(p->out, *rule);
        write_text(p->out, "\n");
    }
    emit(p, "</style>\n");
}

static const char *explanation(const cJSON *report)
{
    const char *verdict = text_of(report, "verdict"), *reason = text_of(report, "reason");
    if (strcmp(verdict, "proved") == 0)
        return "No input causes a fault.";
    if (strcmp(verdict, "refuted") != 0)
        return reason ? reason : "No reason was given.";
    return cJSON_IsTrue(member(report, "complete"))
               ? "Some input causes a fault. The search is complete."
               : "Some input causes a fault. The search is incomplete, so there may be more.";
}

static void emit_header(page *p)
{
    const char *verdict = text_of(p->report, "verdict");
    double faults = cJSON_GetArraySize(member(p->report, "faults"));
    double paths = number_of(p->report, "paths");
    emit(p, "<header class=\"%s\"><h1><small>symexe</small> %s</h1>\n<p>%s</p>\n", verdict, verdict,
         explanation(p->report));
    emit(p, "<p class=quiet>%.0f fault%s; %.0f path%s finished in %.3f s</p></header>\n", faults,
         faults == 1 ? "" : "s", paths, paths == 1 ? "" : "s", number_of(p->statistics, "seconds"));
    emit(p, "<nav>");
    if (faults > 0)
        emit(p, "<a href=#faults>Faults</a> ");
    emit(p, "<a href=#coverage>Coverage</a> ");
    if (p->coverage)
        emit(p, "<a href=#sites>Costly sites</a> <a href=#source>Source</a> ");
    emit(p, "<a href=#statistics>Statistics</a></nav>\n");
}

static void emit_bottlenecks(page *p)
{
    const cJSON *list = member(p->report, "bottlenecks");
    if (first_of(list))
        emit(p, "<h2 id=bottlenecks>What used up the limit</h2>\n");
    EACH_ITEM (item, list) {
        emit(p, "<article><h4>The %s in ", text_of(item, "kind"));
        emit_place(p, item);
        emit(p, "</h4>\n<p><b>Cost:</b> %s.</p>\n<p><b>Try:</b> %s.</p>\n",
             text_of(item, "message"), text_of(item, "advice"));
        emit_excerpt(p, item);
        emit(p, "</article>\n");
    }
}

static void emit_list(page *p, const char *title, const cJSON *list)
{
    if (!first_of(list))
        return;
    emit(p, "<h2>%s</h2>\n<ul>\n", title);
    EACH_ITEM (item, list)
        emit(p, "<li>%s</li>\n", item->valuestring);
    emit(p, "</ul>\n");
}

static void emit_statistics(page *p)
{
    emit(p, "<h2 id=statistics>Statistics</h2>\n"
            "<details><summary>Where the work went</summary><table class=figures>\n");
    EACH_ITEM (item, p->statistics) {
        double value = item->valuedouble;
        if (cJSON_IsNumber(item))
            emit(p,
                 value == (double)(uint64_t)value ? "<tr><td>%s<td>%.0f\n" : "<tr><td>%s<td>%.6f\n",
                 item->string, value);
    }
    emit(p, "</table></details>\n");
}

void page_write(writer *out, const cJSON *report, source_set *sources)
{
    page p = {out, report, member(report, "statistics"), member(report, "coverage"), sources};
    emit_head(&p);
    emit(&p, "<main>\n");
    emit_header(&p);
    emit_bottlenecks(&p);
    emit_list(&p, "Not covered", member(report, "gaps"));
    emit_list(&p, "Assumed", member(report, "assumptions"));
    emit_list(&p, "Warnings", member(report, "warnings"));
    emit_faults(&p);
    emit_coverage(&p);
    if (p.coverage)
        emit_listings(&p);
    emit_statistics(&p);
    emit(&p, "</main>\n</html>\n");
}
