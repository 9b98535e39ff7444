/* The two ways to write several settings: a list on one line, and a file. Both forgive what
 * editors and word processors do to text, and refuse what could be read in two ways. */
#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#include "support/cache_uri.h"
#include "support/file.h"
#include "support/fork_guard.h"
#include "support/option_table.h"
#include "support/option_value.h"
#include "support/text.h"

enum { LARGEST_FILE = 1 << 20 };

/* One byte longer than any value may be, so that a value cut to fit is still refused. */
typedef struct {
    char text[OPTION_TEXT_BYTES + 1];
} token;

static void take(token *t, const char *start, const char *end)
{
    writer w = writer_to_buffer(t->text, sizeof t->text);
    write_bytes(&w, start, (size_t)(end - start));
}

static const char *next_character(const char *text) { return text + character_at(text).length; }
static bool ends_line(char c) { return c == '\0' || c == '\n' || c == '\r'; }

/* The straight quote that the character stands for, or 0. Windows-1252 has them at 0x91 to 0x94. */
static char quote_at(const char *text)
{
    uint32_t code = character_at(text).code;
    if (code == '"' || (code >= 0x201c && code <= 0x201e) || code == 0x93 || code == 0x94)
        return '"';
    if (code == '\'' || (code >= 0x2018 && code <= 0x201a) || code == 0x91 || code == 0x92)
        return '\'';
    return 0;
}

static const char *refuse(error_record *error, const char *problem, const char *where)
{
    token rest;
    take(&rest, where, where + strcspn(where, "\r\n"));
    error_set(error, SX_ERROR_OPTION, "%s: %s%s", problem, excerpt_of(rest.text).text,
              lookalike_in(rest.text).text);
    return NULL;
}

static const char *skip_name(const char *text)
{
    while (is_letter(*text) || is_digit(*text) || *text == '-' || *text == '_' || *text == '.')
        text++;
    return text;
}

/* What differs between a list and a file. */
typedef struct {
    const char *assigners;
    /* Whether a value stops here. `in_folder` is for the unquoted name of a folder, which may hold
     * nearly any character. */
    bool (*ends_value)(const char *text, bool in_folder);
    const char *(*skip_gap)(const char *text); /* as far as `ends_value` looks ahead */
    bool folders_need_quotes;                  /* if they hold a separator */
} syntax;

/* Returns where the value starts, or NULL if the text does not start with "name =". */
static const char *read_name(const syntax *s, const char *text, token *name)
{
    char quote = quote_at(text);
    const char *start = quote ? next_character(text) : text, *end = skip_name(start);
    if (end == start || (quote && quote_at(end) != quote))
        return NULL;
    text = skip_blanks(quote ? next_character(end) : end);
    if (!*text || !strchr(s->assigners, *text))
        return NULL;
    take(name, start, end);
    return text + 1;
}

static const char *skip_separators(const char *text)
{
    while (*(text = skip_blanks(text)) && strchr(",:;\r\n", *text))
        text++;
    return text;
}

static bool holds_separator(const char *text)
{
    while (*text && skip_separators(text) == text)
        text = next_character(text);
    return *text;
}

static const char *read_quoted(const syntax *s, const char *text, token *value, error_record *error)
{
    const char *start = next_character(text), *end = start;
    for (char quote = quote_at(text); quote_at(end) != quote; end = next_character(end))
        if (ends_line(*end))
            return refuse(error, "the quote is not closed", text);
    take(value, start, end);
    end = next_character(end);
    if (!s->ends_value(end, false))
        return refuse(error, "unexpected text after the closing quote", text);
    return end;
}

static bool names_file_with_separator(const char *cache)
{
    cache_uri uri;
    return cache_uri_parse(cache, &uri) && uri.kind != CACHE_REDIS_HOST &&
           holds_separator(uri.name);
}

/* Returns the value's end; NULL on failure. */
static const char *read_value(const syntax *s, const char *text, option_type type, token *value,
                              error_record *error)
{
    bool is_folder = type == OPTION_FOLDER, is_cache = type == OPTION_CACHE;
    const char *start = skip_blanks(text), *end = start;
    if (s->ends_value(text, false)) {
        take(value, text, text);
        return text;
    }
    if (quote_at(start))
        return read_quoted(s, start, value, error);
    /* If the first of a run of gaps does not end the value, no other does. */
    while (end - start < (ptrdiff_t)sizeof value->text &&
           !s->ends_value(end, is_folder || is_cache))
        end = s->skip_gap(end) > end ? s->skip_gap(end) : next_character(end);
    take(value, start, end);
    if (is_folder && value->text[0] == '~' && (value->text[1] == '/' || !value->text[1]))
        return refuse(error, "'~' is not expanded; write the whole path, or use quotes", start);
    if (is_folder && s->folders_need_quotes && holds_separator(value->text))
        return refuse(error, "a folder's name with a space, ',', ':' or ';' needs quotes", start);
    if (is_cache && s->folders_need_quotes && names_file_with_separator(value->text))
        return refuse(error, "a file's name with a space, ',', ':' or ';' needs quotes", start);
    return end;
}

/* Returns the setting's end; NULL on failure. */
static const char *apply_setting(const syntax *s, options *o, const char *text, error_record *error)
{
    token name, value;
    const char *rest = read_name(s, text, &name);
    if (!rest)
        return refuse(error, "expected name = value", text);
    const option *entry = option_named(name.text, error);
    if (!entry)
        return NULL;
    rest = read_value(s, rest, entry->type, &value, error);
    return rest && options_set(o, name.text, value.text, error) == SX_OK ? rest : NULL;
}

static bool ends_value_in_list(const char *text, bool in_folder);
static const syntax list_syntax = {"=", ends_value_in_list, skip_separators, true};

/* Separators may stand inside a value, as in "model,bytes", so they end it only before a name. */
static bool ends_value_in_list(const char *text, bool in_folder)
{
    (void)in_folder;
    token name;
    const char *next = skip_separators(text);
    size_t gap = (size_t)(next - text);
    return !*next || memchr(text, '\n', gap) || memchr(text, '\r', gap) ||
           (next > text && read_name(&list_syntax, next, &name));
}

sx_status options_set_list(options *o, const char *settings, error_record *error)
{
    options changed = *o;
    while (*(settings = skip_separators(settings))) {
        settings = apply_setting(&list_syntax, &changed, settings, error);
        if (!settings)
            return error->status;
    }
    *o = changed;
    return SX_OK;
}

static bool starts_comment(const char *text)
{
    return *text == '#' || *text == ';' || (text[0] == '/' && text[1] == '/');
}

static bool ends_value_in_file(const char *text, bool in_folder)
{
    const char *next = skip_blanks(text);
    if (ends_line(*next))
        return true;
    /* A path may start with two slashes; a comment has a blank after them. */
    if (starts_comment(next) && *next == '/')
        return next > text && (ends_line(next[2]) || skip_blanks(next + 2) > next + 2);
    return starts_comment(next) && (next > text || !in_folder);
}

static const syntax file_syntax = {"=:", ends_value_in_file, skip_blanks, false};

/* The first character that would hide a setting or get into a name unseen; or 0. */
static uint32_t hidden_character(const char *line, const char *end)
{
    bool is_comment = starts_comment(line);
    for (const char *at = line; (at = skip_blanks(at)) < end; at = next_character(at)) {
        character c = character_at(at);
        bool breaks_line = c.code == 0x85 || c.code == 0x2028 || c.code == 0x2029;
        if (c.valid && (is_comment ? breaks_line : is_control(c.code)))
            return c.code;
    }
    return 0;
}

/* People who write "name: value" may start as YAML does. */
static bool is_document_marker(const char *line)
{
    return strncmp(line, "---", 3) == 0 && ends_line(*skip_blanks(line + 3));
}

static sx_status apply_lines(options *o, const char *text, const char *end, const char *file,
                             error_record *error)
{
    options changed = *o;
    for (size_t line = 1; text < end; line++) {
        const char *line_end = text + strcspn(text, "\r\n");
        error_record cause = {SX_OK, ""};
        text = skip_blanks(text);
        uint32_t hidden = hidden_character(text, line_end);
        if (line_end < end && !*line_end)
            error_set(&cause, SX_ERROR_OPTION, "a zero byte; save the file as UTF-8 text");
        else if (hidden)
            error_set(&cause, SX_ERROR_OPTION,
                      "the invisible character U+%04X; save the file as plain text",
                      (unsigned)hidden);
        else if (text < line_end && !starts_comment(text) && !is_document_marker(text))
            apply_setting(&file_syntax, &changed, text, &cause);
        if (cause.status != SX_OK)
            return error_set(error, cause.status, "%s:%zu: %s", excerpt_of(file).text, line,
                             cause.message);
        text = line_end + (line_end[0] == '\r' && line_end[1] == '\n' ? 2 : 1);
    }
    *o = changed;
    return SX_OK;
}

/* `to` has `*room` bytes, and is left with what remains. Returns 0 or iconv's errno. */
static int utf16_to_utf8(const char *from, size_t size, char *to, size_t *room)
{
    fork_guard_lock(); /* the C library loads a module for this */
    iconv_t decoder = iconv_open("UTF-8", "UTF-16");
    int cause = errno;
    if ((intptr_t)decoder != -1) {
        cause = iconv(decoder, (char **)&from, &size, &to, room) == SIZE_MAX ? errno : 0;
        iconv_close(decoder);
    } else if (cause == EINVAL) {
        cause = ENOTSUP;
    }
    fork_guard_unlock();
    return cause;
}

sx_status options_read(options *o, const char *text, size_t size, const char *file,
                       error_record *error)
{
    if (strncmp(text, "\xff\xfe", 2) != 0 && strncmp(text, "\xfe\xff", 2) != 0)
        return apply_lines(o, text, text + size, file, error);
    size_t room = 2 * size;
    char *converted = calloc(room + 1, 1);
    int cause = converted ? utf16_to_utf8(text, size, converted, &room) : ENOMEM;
    sx_status status;
    if (!cause)
        status = apply_lines(o, converted, converted + 2 * size - room, file, error);
    else if (cause == ENOMEM)
        status = error_set(error, SX_ERROR_MEMORY, "out of memory");
    else
        status = error_set(error, SX_ERROR_OPTION, "%s %s", excerpt_of(file).text,
                           cause == EINVAL ? "is cut short, inside a character of UTF-16"
                                           : "cannot be decoded as UTF-16; save it as UTF-8");
    free(converted);
    return status;
}

sx_status options_load(options *o, const char *file, error_record *error)
{
    size_t size;
    char *text = file_read(file, LARGEST_FILE, &size, error);
    sx_status status = text ? options_read(o, text, size, file, error) : error->status;
    free(text);
    return status;
}
