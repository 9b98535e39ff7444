#include "support/option_value.h"

#include <string.h>

#include "support/cache_uri.h"
#include "support/option_number.h"
#include "support/vector.h"

/* In the order of the STAGE_ bits. */
static const char stage_names[] = "rewrite|model|lookup|bytes|slice|cache|mutate|guess|words";

typedef struct {
    const char *text;
    size_t length;
} word;

static word trimmed(const char *text, const char *end)
{
    text = skip_blanks(text);
    return (word){text, length_without_blanks(text, (size_t)(end - text))};
}

/* Takes the next item of a list with commas; `*list` becomes NULL after the last. */
static word next_item(const char **list)
{
    const char *start = *list, *end = start + strcspn(start, ",");
    *list = *end ? end + 1 : NULL;
    return trimmed(start, end);
}

static int index_in(word w, const char *words) { return keyword_index(w.text, w.length, words); }

/* Where the first keyword is "off", the words for true mean the second. */
static bool parse_keyword(const char *words, word w, uint64_t *number)
{
    int index = index_in(w, words);
    if (index < 0 && keyword_index("off", strlen("off"), words) == 0) {
        if (index_in(w, "false|no|0") >= 0)
            index = 0;
        else if (index_in(w, "on|true|yes|1") >= 0)
            index = 1;
    }
    *number = (uint64_t)index;
    return index >= 0;
}

static void write_keyword(writer *w, const char *words, uint64_t index)
{
    for (; index > 0; index--)
        words += strcspn(words, "|") + 1;
    write_bytes(w, words, strcspn(words, "|"));
}

static bool parse_number(const option *entry, word w, uint64_t *number)
{
    *number = UNLIMITED;
    if (entry->is_limit && index_in(w, "unlimited") == 0)
        return true;
    return option_number_parse(entry->type, w.text, w.length, number) && *number >= entry->least &&
           *number <= entry->most;
}

/* A list that starts by taking a stage away starts from all of them. */
static bool parse_stages(const char *list, uint64_t *stages)
{
    *stages = *skip_blanks(list) == '-' ? STAGE_ALL : 0;
    while (list) {
        word item = next_item(&list);
        bool removed = *item.text == '-';
        if (removed)
            item = (word){item.text + 1, item.length - 1};
        int index = index_in(item, stage_names);
        uint64_t named = index >= 0 ? UINT64_C(1) << index : STAGE_ALL;
        if (index >= 0 || index_in(item, "all") == 0)
            *stages = removed ? *stages & ~named : *stages | named;
        else if (!removed && index_in(item, "none") == 0)
            *stages = 0;
        else
            return false;
    }
    return true;
}

static void write_stages(writer *w, uint64_t stages)
{
    if (stages == 0 || stages == STAGE_ALL) {
        write_text(w, stages ? "all" : "none");
        return;
    }
    for (unsigned index = 0; stages; index++, stages >>= 1) {
        if (stages & 1) {
            write_keyword(w, stage_names, index);
            write_text(w, stages > 1 ? "," : "");
        }
    }
}

/* A name, or a piece of "name:signature", whose grammar is the native engine's business. */
static bool is_function_piece(word w)
{
    for (size_t i = 0; i < w.length; i++)
        if (!is_letter(w.text[i]) && !is_digit(w.text[i]) && !strchr("_.$@:()*", w.text[i]))
            return false;
    return true;
}

static bool copy_functions(writer *w, const char *list)
{
    while (list) {
        word item = next_item(&list);
        if (!is_function_piece(item))
            return false;
        write_text(w, w->length && item.length ? "," : "");
        write_bytes(w, item.text, item.length);
    }
    return true;
}

static bool copy_cache(writer *w, const char *value)
{
    static const char switches[] = "off|on";
    word whole = trimmed(value, value + strlen(value));
    uint64_t index;
    if (parse_keyword(switches, whole, &index)) {
        write_keyword(w, switches, index);
        return true;
    }
    write_bytes(w, whole.text, whole.length);
    return cache_uri_parse(w->buffer, &(cache_uri){0});
}

static bool holds_text(const option *entry)
{
    return entry->type == OPTION_FOLDER || entry->type == OPTION_FUNCTIONS ||
           entry->type == OPTION_CACHE;
}

static bool parse_text(const option *entry, const char *value, char *field)
{
    char text[OPTION_TEXT_BYTES];
    writer w = writer_to_buffer(text, sizeof text);
    if (entry->type == OPTION_FOLDER)
        write_text(&w, value);
    else if (!(entry->type == OPTION_CACHE ? copy_cache : copy_functions)(&w, value))
        return false;
    if (w.length >= sizeof text)
        return false;
    memcpy(field, text, w.length + 1);
    return true;
}

bool option_value_parse(const option *entry, options *o, const char *value)
{
    char *field = (char *)o + entry->offset;
    if (holds_text(entry))
        return parse_text(entry, value, field);
    word w = trimmed(value, value + strlen(value));
    uint64_t number;
    bool parsed = entry->type == OPTION_KEYWORD  ? parse_keyword(entry->info.values, w, &number)
                  : entry->type == OPTION_STAGES ? parse_stages(value, &number)
                                                 : parse_number(entry, w, &number);
    if (parsed)
        memcpy(field, &number, sizeof number);
    return parsed;
}

void option_value_write(writer *w, const option *entry, const options *o)
{
    const char *field = (const char *)o + entry->offset;
    if (holds_text(entry)) {
        write_text(w, field);
        return;
    }
    uint64_t number;
    memcpy(&number, field, sizeof number);
    if (entry->type == OPTION_KEYWORD)
        write_keyword(w, entry->info.values, number);
    else if (entry->type == OPTION_STAGES)
        write_stages(w, number);
    else if (entry->is_limit && number == UNLIMITED)
        write_text(w, "unlimited");
    else
        option_number_write(w, entry->type, number);
}

lookalike lookalike_in(const char *text)
{
    static const struct {
        uint32_t first, last;
        const char *meant;
    } ranges[] = {{0x96, 0x97, "not '-'"}, /* Windows-1252 */
                  {0x2010, 0x2015, "not '-'"},  {0x2212, 0x2212, "not '-'"},
                  {0xff1a, 0xff1a, "not ':'"},  {0xff1d, 0xff1d, "not '='"},
                  {0xad, 0xad, "invisible"},    {0x200c, 0x200f, "invisible"},
                  {0x2060, 0x2060, "invisible"}};
    lookalike found = {""};
    for (; *text && !*found.text; text += character_at(text).length) {
        uint32_t code = character_at(text).code;
        for (size_t i = 0; i < COUNT_OF(ranges); i++)
            if (code >= ranges[i].first && code <= ranges[i].last)
                snprintf(found.text, sizeof found.text, " (the character U+%04X in it is %s)",
                         (unsigned)code, ranges[i].meant);
    }
    return found;
}
