#include "cli/page/saved_report.h"

#include <stdlib.h>
#include <string.h>

#include <symexe/report.h>

#include "cli/complain.h"
#include "support/file.h"
#include "support/text.h"

enum { KNOWN_FORMAT = 1 };
enum { TEXT = cJSON_String, TEXT_OR_NULL = TEXT | cJSON_NULL, BOOLEAN = cJSON_True | cJSON_False };
enum { NUMBER = cJSON_Number, LIST = cJSON_Array, OBJECT = cJSON_Object, ABSENT = 1 << 16 };

#define LARGEST_NUMBER 1e19 /* fits 64 bits */

/* A list of these ends with one that has no types. One with no name stands for every item. */
typedef struct shape {
    const char *name;
    int types;
    const struct shape *inside;
} shape;

#define SHAPE(...) ((const shape[]){__VA_ARGS__, {NULL, 0, NULL}})
#define PLAIN(name, types)                                                                         \
    {                                                                                              \
        name, types, NULL                                                                          \
    }
#define NESTED(name, types, ...)                                                                   \
    {                                                                                              \
        name, types, SHAPE(__VA_ARGS__)                                                            \
    }
#define OBJECTS(name, ...) NESTED(name, LIST, NESTED(NULL, OBJECT, __VA_ARGS__))
#define PLACE PLAIN("function", TEXT_OR_NULL), PLAIN("file", TEXT_OR_NULL), PLAIN("line", NUMBER)
#define FRAME PLACE, PLAIN("module", TEXT_OR_NULL), PLAIN("address", TEXT)
#define SHARE(name) NESTED(name, OBJECT, PLAIN("covered", NUMBER), PLAIN("total", NUMBER))
#define SITES(name)                                                                                \
    OBJECTS(name, FRAME, PLAIN("forks", NUMBER), PLAIN("queries", NUMBER),                         \
            PLAIN("solver_seconds", NUMBER))

static const shape *const report_shape = SHAPE(
    PLAIN("verdict", TEXT), PLAIN("complete", BOOLEAN), PLAIN("reason", TEXT_OR_NULL),
    PLAIN("paths", NUMBER), NESTED("gaps", LIST, PLAIN(NULL, TEXT)),
    NESTED("warnings", LIST | ABSENT, PLAIN(NULL, TEXT)),
    NESTED("bottlenecks", LIST | ABSENT,
           NESTED(NULL, OBJECT, FRAME, PLAIN("kind", TEXT), PLAIN("message", TEXT),
                  PLAIN("advice", TEXT))),
    NESTED("assumptions", LIST, PLAIN(NULL, TEXT)),
    NESTED("statistics", OBJECT, PLAIN(NULL, NUMBER | cJSON_NULL)),
    OBJECTS("faults", PLACE, PLAIN("kind", TEXT), PLAIN("message", TEXT),
            PLAIN("input", TEXT_OR_NULL), PLAIN("confirmed", BOOLEAN), PLAIN("note", TEXT_OR_NULL),
            OBJECTS("stack", FRAME),
            OBJECTS("inputs", PLAIN("name", TEXT), PLAIN("type", TEXT),
                    PLAIN("value", TEXT | ABSENT), PLAIN("size", NUMBER), PLAIN("bytes", TEXT))),
    NESTED("coverage", OBJECT | cJSON_NULL | ABSENT,
           OBJECTS("timeline", PLAIN("seconds", NUMBER), PLAIN("lines", NUMBER),
                   PLAIN("branches", NUMBER), PLAIN("instructions", NUMBER)),
           OBJECTS("entered_functions", FRAME, SHARE("branches"), SHARE("instructions")),
           SITES("fork_sites"), SITES("solver_sites")));

const cJSON *member(const cJSON *object, const char *name)
{
    const cJSON *found = cJSON_GetObjectItemCaseSensitive(object, name);
    return cJSON_IsNull(found) ? NULL : found;
}

const char *text_of(const cJSON *object, const char *name)
{
    return cJSON_GetStringValue(member(object, name));
}

double number_of(const cJSON *object, const char *name)
{
    const cJSON *found = member(object, name);
    return found && cJSON_IsNumber(found) ? found->valuedouble : 0;
}

const cJSON *first_of(const cJSON *list) { return list ? list->child : NULL; }

static const char *find_misfit(const cJSON *parent, const char *parent_name, const shape *shapes);

static const char *misfit_of(const cJSON *value, const char *name, const shape *s)
{
    if (!(s->types & (value ? value->type : ABSENT)))
        return name;
    if (!value || cJSON_IsNull(value))
        return NULL;
    if (cJSON_IsNumber(value))
        return value->valuedouble >= 0 && value->valuedouble <= LARGEST_NUMBER ? NULL : name;
    if (strcmp(name, "bytes") == 0) {
        size_t digits = strspn(value->valuestring, "0123456789abcdef");
        return digits % 2 || value->valuestring[digits] ? name : NULL;
    }
    return s->inside ? find_misfit(value, name, s->inside) : NULL;
}

/* The name of the first member that is missing or wrong, or NULL. */
static const char *find_misfit(const cJSON *parent, const char *parent_name, const shape *shapes)
{
    const char *misfit = NULL;
    for (const shape *s = shapes; s->types && !misfit; s++) {
        if (s->name)
            misfit = misfit_of(cJSON_GetObjectItemCaseSensitive(parent, s->name), s->name, s);
        for (const cJSON *item = parent->child; !s->name && item && !misfit; item = item->next)
            misfit = misfit_of(item, parent_name, s);
    }
    return misfit;
}

static bool is_verdict(const char *word)
{
    for (sx_verdict verdict = SX_UNKNOWN; verdict <= SX_INVALID; verdict++)
        if (strcmp(word, sx_verdict_name(verdict)) == 0)
            return true;
    return false;
}

static bool is_sound(const cJSON *report, const char *file)
{
    if (!report)
        return complain("%s is damaged or cut short: it is not valid JSON, or nests deeper than %d",
                        file, CJSON_NESTING_LIMIT);
    const char *generator = text_of(report, "generator");
    if (!generator || strcmp(generator, "symexe") != 0)
        return complain("%s is not a report of symexe", file);
    double format = number_of(report, "format");
    if (format > KNOWN_FORMAT)
        return complain("%s has format %g, which needs a newer symexe; this one reads format %d",
                        file, format, KNOWN_FORMAT);
    const char *misfit = format == KNOWN_FORMAT ? find_misfit(report, "", report_shape) : "format";
    if (!misfit && !is_verdict(text_of(report, "verdict")))
        misfit = "verdict";
    return !misfit || complain("%s is damaged: \"%s\" is missing or wrong", file, misfit);
}

/* cJSON lets any bytes through, and they would go on into the SARIF log. */
static bool is_utf8(const char *text, size_t size, const char *file)
{
    size_t at = 0;
    for (character c; (c = character_at(text + at)).valid && c.code;)
        at += c.length;
    return at == size ||
           complain("%s is not valid JSON: at byte %zu it is not text in UTF-8", file, at);
}

cJSON *saved_report_load(const char *file)
{
    error_record error;
    size_t size;
    char *text = file_read(file, LARGEST_STORED_FILE, &size, &error);
    if (!text) {
        complain("%s", error.message);
        return NULL;
    }
    bool is_text = is_utf8(text, size, file);
    cJSON *report = is_text ? cJSON_ParseWithOpts(text, NULL, true) : NULL;
    free(text);
    if (is_text && is_sound(report, file))
        return report;
    cJSON_Delete(report);
    return NULL;
}
