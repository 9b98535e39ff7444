/* Writes markup with the user's text in it, and the pieces that several sections use. */
#include <assert.h>
#include <stdarg.h>
#include <string.h>

#include "cli/page/page.h"

/* Safe in an element and in a quoted attribute. What would hide or reorder text is spelt out. */
static void write_escaped(writer *w, const char *text)
{
    while (*text) {
        character c = character_at(text);
        if (!c.valid || (is_control(c.code) && c.code != '\t'))
            write_format(w, c.length == 1 ? "\\x%02x" : "\\u%04x", (unsigned)c.code);
        else if (c.length == 1 && strchr("&<>\"'", *text))
            write_format(w, "&#%d;", *text);
        else
            write_bytes(w, text, c.length);
        text += c.length;
    }
}

void emit(page *p, const char *markup, ...)
{
    va_list values;
    va_start(values, markup);
    for (const char *mark; (mark = strchr(markup, '%'));) {
        write_bytes(p->out, markup, (size_t)(mark - markup));
        markup = mark + 2;
        if (mark[1] == 's') {
            write_escaped(p->out, va_arg(values, const char *));
        } else if (mark[1] == '%') {
            write_text(p->out, "%");
        } else {
            assert(mark[1] == '.' && is_digit(mark[2]) && mark[3] == 'f');
            write_format(p->out, "%.*f", mark[2] - '0', va_arg(values, double));
            markup += 2;
        }
    }
    va_end(values);
    write_text(p->out, markup);
}

void emit_portion(page *p, double covered, double total)
{
    if (total > 0)
        emit(p, "%.0f of %.0f<span class=bar><span style=\"width:%.1f%%\"></span></span>", covered,
             total, covered < total ? 100 * covered / total : 100);
    else
        emit(p, "none");
}

void emit_place(page *p, const cJSON *frame)
{
    const char *function = text_of(frame, "function"), *module = text_of(frame, "module");
    const char *address = text_of(frame, "address");
    source *file = source_named(p->sources, text_of(frame, "file"));
    double line = number_of(frame, "line");
    if (function)
        emit(p, "<code>%s</code> ", function);
    if (file && line > 0 && is_listed(p, file))
        emit(p, "<a href=\"#f%.0f-%.0f\">%s:%.0f</a>", (double)file->number, line,
             source_short_name(p->sources, file), line);
    else if (file)
        emit(p, "<span class=quiet>%s:%.0f</span>", text_of(frame, "file"), line);
    else if (module)
        emit(p, "<span class=quiet>%s+%s</span>",
             strrchr(module, '/') ? strrchr(module, '/') + 1 : module, address);
    else if (!function)
        emit(p, "<span class=quiet>%s</span>",
             strcmp(address, "0x0") != 0 ? address : "an unknown place");
}
