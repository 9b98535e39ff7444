/* The page's coverage in numbers: totals, a chart of their growth, sites and functions. */
#include "cli/page/page.h"

/* The plot's position in the chart. */
enum { LEFT = 48, TOP = 10, WIDTH = 860, HEIGHT = 160, DIVISIONS = 4 };

static const char *const charted[] = {"lines", "branches", "instructions"};

static double coverage_figure(const page *p, const char *measure, const char *part)
{
    char name[64];
    snprintf(name, sizeof name, "coverage.%s.%s", measure, part);
    return number_of(p->statistics, name);
}

static void emit_totals(page *p)
{
    static const char *const names[] = {"lines", "functions", "branches", "instructions"};
    emit(p, "<div class=totals>\n");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        double covered = coverage_figure(p, names[i], "covered");
        double total = coverage_figure(p, names[i], "total");
        if (total < 1 || covered > total)
            continue;
        /* Rounded down, so that 100% means all. */
        emit(p, "<div><b>%.0f%%</b> of %s<br>", (double)(unsigned)(100 * covered / total),
             names[i]);
        emit_portion(p, covered, total);
        emit(p, "</div>\n");
    }
    emit(p, "</div>\n");
    if (coverage_figure(p, "lines", "total") < 1)
        emit(p, "<p class=note>With no debug information, only the functions that were entered are "
                "counted.</p>\n");
}

static void emit_axes(page *p, double seconds)
{
    double scale = seconds < 1 ? 1000 : 1;
    for (int i = 0; i <= DIVISIONS; i++) {
        double part = (double)i / DIVISIONS, y = TOP + HEIGHT * (1 - part);
        emit(p, "<path class=grid d=\"M%.0f %.0fh%.0f\"/>", (double)LEFT, y, (double)WIDTH);
        emit(p, "<text x=%.0f y=%.0f text-anchor=end>%.0f%%</text>", LEFT - 6.0, y + 4, 100 * part);
        emit(p, "<text x=%.0f y=%.0f text-anchor=middle>%.1f %s</text>\n", LEFT + WIDTH * part,
             TOP + HEIGHT + 18.0, seconds * part * scale, seconds < 1 ? "ms" : "s");
    }
}

static void emit_chart(page *p, const cJSON *timeline)
{
    double seconds = 0;
    EACH_ITEM (sample, timeline)
        seconds = number_of(sample, "seconds");
    if (seconds <= 0)
        return;
    emit(p, "<svg class=chart viewBox=\"0 0 950 196\" role=img"
            " aria-label=\"Coverage over the time of the run\">\n");
    emit_axes(p, seconds);
    for (size_t i = 0; i < COUNT_OF(charted); i++) {
        double total = coverage_figure(p, charted[i], "total");
        if (total < 1)
            continue;
        emit(p, "<path class=%s d=\"M%.0f %.0f", charted[i], (double)LEFT, (double)TOP + HEIGHT);
        EACH_ITEM (sample, timeline)
            emit(p, "H%.1fV%.1f", LEFT + WIDTH * number_of(sample, "seconds") / seconds,
                 TOP + HEIGHT * (1 - number_of(sample, charted[i]) / total));
        emit(p, "\"/>\n");
    }
    emit(p, "</svg>\n<p class=legend>Coverage over time: ");
    for (size_t i = 0; i < COUNT_OF(charted); i++)
        if (coverage_figure(p, charted[i], "total") >= 1)
            emit(p, "<span><svg width=30 height=10><path class=%s d=\"M0 5h30\"/></svg> %s</span> ",
                 charted[i], charted[i]);
    emit(p, "</p>\n");
}

static void emit_functions(page *p, const cJSON *functions)
{
    static const char *const columns[] = {"instructions", "branches"};
    emit(p,
         "<details%s><summary>Functions that were entered</summary><table class=figures>\n"
         "<tr><th>Function<th>Instructions<th>Branches\n",
         p->sources->measured_count ? "" : " open");
    EACH_ITEM (function, functions) {
        emit(p, "<tr><td>");
        emit_place(p, function);
        for (size_t i = 0; i < COUNT_OF(columns); i++) {
            const cJSON *figures = member(function, columns[i]);
            emit(p, "<td>");
            emit_portion(p, number_of(figures, "covered"), number_of(figures, "total"));
        }
        emit(p, "\n");
    }
    emit(p, "</table></details>\n");
}

static void emit_sites(page *p, const char *title, const cJSON *sites)
{
    emit(p, "<div><h4>%s</h4>\n", title);
    if (!first_of(sites)) {
        emit(p, "<p class=quiet>None.</p></div>\n");
        return;
    }
    emit(p, "<table class=figures>\n<tr><th>Site<th>Forks<th>Queries<th>Solver, ms\n");
    EACH_ITEM (site, sites) {
        emit(p, "<tr><td>");
        emit_place(p, site);
        emit(p, "<td>%.0f<td>%.0f<td>%.2f\n", number_of(site, "forks"), number_of(site, "queries"),
             1000 * number_of(site, "solver_seconds"));
    }
    emit(p, "</table></div>\n");
}

void emit_coverage(page *p)
{
    emit(p, "<h2 id=coverage>Coverage</h2>\n");
    if (!p->coverage) {
        emit(p, "<p class=note>Coverage was not measured. Run with <code>--coverage on</code> to "
                "see what was reached.</p>\n");
        return;
    }
    const cJSON *functions = member(p->coverage, "entered_functions");
    if (first_of(functions)) {
        emit_totals(p);
        emit_chart(p, member(p->coverage, "timeline"));
        emit_functions(p, functions);
    } else {
        emit(p, "<p class=note>The run entered no compiled code.</p>\n");
    }
    emit(p, "<h2 id=sites>Costly sites</h2>\n<div class=beside>\n");
    emit_sites(p, "Most forks", member(p->coverage, "fork_sites"));
    emit_sites(p, "Most solver time", member(p->coverage, "solver_sites"));
    emit(p, "</div>\n");
}
