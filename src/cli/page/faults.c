/* The page's faults, each with its source, its stack and its input. */
#include <stdlib.h>
#include <string.h>

#include "cli/page/page.h"

enum { ROW_BYTES = 16, ROW_DIGITS = 2 * ROW_BYTES, MOST_ROWS = 256 };

static void emit_hex_row(page *p, const char *digits, size_t offset, size_t count)
{
    char position[24], pairs[3 * ROW_BYTES + 1] = "", letters[ROW_BYTES + 1] = "";
    snprintf(position, sizeof position, "%04zx", offset);
    memset(pairs, ' ', sizeof pairs - 1);
    for (size_t i = 0; i < count; i++) {
        unsigned long byte = strtoul((char[]){digits[2 * i], digits[2 * i + 1], '\0'}, NULL, 16);
        memcpy(pairs + 3 * i, digits + 2 * i, 2);
        letters[i] = (char)(byte >= ' ' && byte <= '~' ? byte : '.');
    }
    emit(p, "<span class=quiet>%s</span>  %s <span class=quiet>%s</span>\n", position, pairs,
         letters);
}

/* Rows that repeat the one before are left out, as most of a disk image's do. */
static void emit_hex(page *p, const char *digits)
{
    size_t size = strlen(digits) / 2, at = 0;
    bool skipping = false;
    emit(p, "<pre>");
    for (size_t rows = 0; at < size && rows < MOST_ROWS; at += ROW_BYTES) {
        const char *row = digits + 2 * at;
        bool is_last = size - at <= ROW_BYTES;
        bool repeats = at > 0 && !is_last && memcmp(row - ROW_DIGITS, row, ROW_DIGITS) == 0;
        if (!repeats)
            emit_hex_row(p, row, at, is_last ? size - at : ROW_BYTES);
        else if (!skipping)
            emit(p, "<span class=quiet>*     the same</span>\n");
        rows += !repeats;
        skipping = repeats;
    }
    if (at < size)
        emit(p, "and %.0f more bytes\n", (double)(size - at));
    emit(p, "</pre>\n");
}

static void emit_input(page *p, const cJSON *fault)
{
    const cJSON *parts = member(fault, "inputs");
    emit(p, "<div><h4>Input</h4>\n");
    if (!first_of(parts))
        emit(p, "<p>None is needed.</p>\n");
    EACH_ITEM (part, parts) {
        const char *value = text_of(part, "value");
        double size = number_of(part, "size");
        emit(p, "<p><code>%s</code> ", text_of(part, "name"));
        if (value)
            emit(p, "= %s <span class=quiet>(%s)</span></p>\n", value, text_of(part, "type"));
        else
            emit(p, "<span class=quiet>%.0f byte%s</span></p>\n", size, size == 1 ? "" : "s");
        if (size > 0)
            emit_hex(p, text_of(part, "bytes"));
    }
    emit(p, "<p class=quiet>%s by a replay.",
         cJSON_IsTrue(member(fault, "confirmed")) ? "Confirmed" : "Not confirmed");
    if (text_of(fault, "input"))
        emit(p, " Saved as <code>%s</code>.", text_of(fault, "input"));
    emit(p, "</p></div>\n");
}

static void emit_stack(page *p, const cJSON *stack)
{
    emit(p, "<div><h4>Call stack</h4>\n<ol start=0>\n");
    EACH_ITEM (frame, stack) {
        emit(p, "<li>");
        emit_place(p, frame);
        emit(p, "</li>\n");
    }
    emit(p, "</ol>%s</div>\n", first_of(stack) ? "" : "Not known.");
}

void emit_faults(page *p)
{
    const cJSON *faults = member(p->report, "faults");
    double number = 0;
    if (first_of(faults))
        emit(p, "<h2 id=faults>Faults</h2>\n");
    EACH_ITEM (fault, faults) {
        number++;
        emit(p, "<article id=fault-%.0f><h3>%.0f. %s</h3>\n<p>%s</p>\n", number, number,
             text_of(fault, "kind"), text_of(fault, "message"));
        emit_excerpt(p, fault);
        emit(p, "<div class=beside>\n");
        emit_stack(p, member(fault, "stack"));
        emit_input(p, fault);
        emit(p, "</div>\n");
        if (text_of(fault, "note"))
            emit(p, "<p class=quiet>Note: %s</p>\n", text_of(fault, "note"));
        emit(p, "</article>\n");
    }
}
