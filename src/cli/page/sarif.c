#include "cli/page/sarif.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <symexe/symexe.h>

#include "support/digest.h"

#define SCHEMA                                                                                     \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

#define FINGERPRINT "primaryLocationLineHash"

#define RULE_HELP                                                                                  \
    "The result's property \"input\" names the saved input, in the folder of this log. "           \
    "\"symexe replay\" runs the code on it again, and with --native under a debugger."

enum { MESSAGE_ROOM = 8192, URI_ROOM = 3 * PATH_MAX };

/* Adds a member, or with no name an item. Takes NULL for either, after memory has run out. */
static cJSON *add(source_set *set, cJSON *parent, const char *name, cJSON *child)
{
    if (name ? cJSON_AddItemToObject(parent, name, child) : cJSON_AddItemToArray(parent, child))
        return child;
    cJSON_Delete(child);
    set->memory.exhausted = true;
    return NULL;
}

static cJSON *add_object(source_set *set, cJSON *parent, const char *name)
{
    return add(set, parent, name, cJSON_CreateObject());
}

static cJSON *add_list(source_set *set, cJSON *parent, const char *name)
{
    return add(set, parent, name, cJSON_CreateArray());
}

/* Leaves out a text that is NULL. */
static void add_text(source_set *set, cJSON *parent, const char *name, const char *text)
{
    if (text)
        add(set, parent, name, cJSON_CreateString(text));
}

/* In a message, braces would be placeholders and brackets a link. */
static void add_message(source_set *set, cJSON *parent, const char *name, const char *text)
{
    char escaped[MESSAGE_ROOM];
    writer w = writer_to_buffer(escaped, sizeof escaped);
    for (const char *at = text; *at && w.length + 8 < sizeof escaped;) {
        unsigned length = character_at(at).length;
        if (*at == '{' || *at == '}')
            write_bytes(&w, at, 1);
        write_bytes(&w, at, length);
        if (at[0] == ']' && at[1] == '(')
            write_text(&w, " ");
        at += length;
    }
    add_text(set, add_object(set, parent, name), "text", escaped);
}

static void add_artifact(source_set *set, cJSON *physical, const char *path)
{
    char uri[URI_ROOM];
    writer w = writer_to_buffer(uri, sizeof uri);
    write_text(&w, *path == '/' ? "file://" : "");
    for (const char *at = path; *at; at++) {
        bool is_plain = is_letter(*at) || is_digit(*at) || strchr("/-._~", *at);
        write_format(&w, is_plain ? "%c" : "%%%02X", (unsigned char)*at);
    }
    cJSON *artifact = add_object(set, physical, "artifactLocation");
    add_text(set, artifact, "uri", uri);
    add_text(set, artifact, "uriBaseId", *path == '/' ? NULL : "%SRCROOT%");
}

static void add_number(source_set *set, cJSON *parent, const char *name, double number)
{
    add(set, parent, name, cJSON_CreateNumber(number));
}

/* The text of a frame's line; empty if it is not at hand. */
static const char *row_of(source_set *set, const cJSON *frame)
{
    source *file = source_named(set, text_of(frame, "file"));
    double line = number_of(frame, "line");
    bool is_known = file && source_read(set, file) && line >= 1 && line <= (double)file->rows.count;
    return is_known ? file->rows.items[(size_t)line - 1] : "";
}

/* GitHub refuses a place with no region, so one that has no line gets the first. */
static void add_region(source_set *set, cJSON *physical, const cJSON *frame)
{
    const char *row = row_of(set, frame);
    double line = number_of(frame, "line") >= 1 ? number_of(frame, "line") : 1, characters = 0;
    for (const char *at = row; *at; at += character_at(at).length)
        characters++;
    cJSON *region = add_object(set, physical, "region");
    add_number(set, region, "startLine", line);
    add_number(set, region, "startColumn", (double)strspn(row, " \t") + 1);
    add_number(set, region, "endLine", line);
    add_number(set, region, "endColumn", characters + 1);
}

static void describe_frame(source_set *set, cJSON *location, const cJSON *frame)
{
    const source *file = source_named(set, text_of(frame, "file"));
    const char *module = text_of(frame, "module"), *function = text_of(frame, "function");
    if (file || module) {
        cJSON *physical = add_object(set, location, "physicalLocation");
        add_artifact(set, physical, file ? source_short_name(set, file) : module);
        add_region(set, physical, frame);
        if (!file)
            add_number(set, add_object(set, physical, "address"), "absoluteAddress",
                       (double)strtoull(text_of(frame, "address"), NULL, 16));
    }
    if (function) {
        cJSON *logical = add_object(set, add_list(set, location, "logicalLocations"), NULL);
        add_text(set, logical, "name", function);
        add_text(set, logical, "kind", "function");
    }
}

/* A host shows a result only in a file of the repository, and so not in a system's header. */
static const cJSON *frame_to_show(source_set *set, const cJSON *stack)
{
    EACH_ITEM (frame, stack) {
        const source *file = source_named(set, text_of(frame, "file"));
        if (file && *source_short_name(set, file) != '/')
            return frame;
    }
    return first_of(stack);
}

/* It leaves out the line's number, so that a host knows the fault again after lines have moved. The
 * count at its end tells apart results that are otherwise alike. */
static void add_fingerprint(source_set *set, cJSON *results, cJSON *result, const cJSON *frame)
{
    const char *row = row_of(set, frame);
    uint64_t digest = digest_add_text(EMPTY_DIGEST, text_of(result, "ruleId"));
    digest = digest_add_text(digest_add_text(digest, text_of(frame, "function")),
                             row + strspn(row, " \t"));
    char text[sizeof "0123456789abcdef:4294967295"];
    size_t length = (size_t)snprintf(text, sizeof text, "%016" PRIx64 ":", digest);
    unsigned count = 1;
    EACH_ITEM (earlier, results) {
        const char *other = text_of(member(earlier, "partialFingerprints"), FINGERPRINT);
        count += other && strncmp(other, text, length) == 0;
    }
    snprintf(text + length, sizeof text - length, "%u", count);
    add_text(set, add_object(set, result, "partialFingerprints"), FINGERPRINT, text);
}

/* The stack again, from the entry inwards, since GitHub shows no stacks. */
static void add_code_flow(source_set *set, cJSON *result, const cJSON *stack)
{
    cJSON *flow = add_object(set, add_list(set, result, "codeFlows"), NULL);
    cJSON *thread = add_object(set, add_list(set, flow, "threadFlows"), NULL);
    cJSON *steps = add_list(set, thread, "locations");
    for (int count = cJSON_GetArraySize(stack), level = 0; level < count; level++) {
        const cJSON *frame = cJSON_GetArrayItem(stack, count - 1 - level);
        cJSON *step = add_object(set, steps, NULL), *location = add_object(set, step, "location");
        describe_frame(set, location, frame);
        const char *function = text_of(frame, "function");
        add_message(set, location, "message", function ? function : "a function with no name");
        add_number(set, step, "nestingLevel", level);
    }
}

static void add_stack(source_set *set, cJSON *result, const cJSON *stack)
{
    describe_frame(set, add_object(set, add_list(set, result, "locations"), NULL),
                   frame_to_show(set, stack));
    add_code_flow(set, result, stack);
    cJSON *frames = add_list(set, add_object(set, add_list(set, result, "stacks"), NULL), "frames");
    EACH_ITEM (frame, stack) {
        cJSON *added = add_object(set, frames, NULL);
        describe_frame(set, add_object(set, added, "location"), frame);
        add_text(set, added, "module", text_of(frame, "module"));
    }
}

/* The help of the option that checks for it, if there is one. */
static const char *describe_kind(const char *kind)
{
    static const char prefix[] = "check.";
    const sx_option_info *option;
    for (size_t i = 0; (option = sx_option_at(i)); i++)
        if (strncmp(option->name, prefix, strlen(prefix)) == 0 &&
            strcmp(option->name + strlen(prefix), kind) == 0)
            return option->help;
    return kind;
}

static double rule_index(source_set *set, cJSON *rules, const char *kind)
{
    double index = 0;
    EACH_ITEM (rule, rules) {
        if (text_of(rule, "id") && strcmp(text_of(rule, "id"), kind) == 0)
            return index;
        index++;
    }
    cJSON *rule = add_object(set, rules, NULL);
    add_text(set, rule, "id", kind);
    char text[MESSAGE_ROOM / 4];
    snprintf(text, sizeof text,
             "Symbolic execution found an input that causes a fault of the kind %s.", kind);
    add_message(set, rule, "shortDescription", describe_kind(kind));
    add_message(set, rule, "fullDescription", text);
    add_message(set, rule, "help", RULE_HELP);
    return index;
}

static void add_results(source_set *set, cJSON *results, cJSON *rules, const cJSON *report)
{
    bool refuted = strcmp(text_of(report, "verdict"), "refuted") == 0;
    EACH_ITEM (fault, member(report, "faults")) {
        const char *kind = text_of(fault, "kind"), *message = text_of(fault, "message");
        cJSON *result = add_object(set, results, NULL);
        add_text(set, result, "ruleId", kind);
        add_number(set, result, "ruleIndex", rule_index(set, rules, kind));
        add_text(set, result, "level", refuted ? "error" : "warning");
        add_message(set, result, "message", *message ? message : kind);
        if (first_of(member(fault, "stack")))
            add_stack(set, result, member(fault, "stack"));
        add_fingerprint(set, results, result, frame_to_show(set, member(fault, "stack")));
        cJSON *properties = add_object(set, result, "properties");
        add(set, properties, "confirmed", cJSON_Duplicate(member(fault, "confirmed"), false));
        add_text(set, properties, "input", text_of(fault, "input"));
        add_text(set, properties, "note", text_of(fault, "note"));
    }
}

static void add_notification(source_set *set, cJSON *list, const char *level, const char *text)
{
    cJSON *notification = add_object(set, list, NULL);
    add_text(set, notification, "level", level);
    add_message(set, notification, "message", text);
}

/* Without the gaps, an unknown verdict would look like a proof. */
static void add_invocation(source_set *set, cJSON *run, const cJSON *report)
{
    bool failed = strcmp(text_of(report, "verdict"), "invalid") == 0;
    const cJSON *gaps = member(report, "gaps");
    cJSON *invocation = add_object(set, add_list(set, run, "invocations"), NULL);
    add(set, invocation, "executionSuccessful", cJSON_CreateBool(!failed));
    cJSON *list = add_list(set, invocation, "toolExecutionNotifications");
    if (text_of(report, "reason") && (failed || !first_of(gaps)))
        add_notification(set, list, failed ? "error" : "warning", text_of(report, "reason"));
    EACH_ITEM (gap, gaps)
        add_notification(set, list, "warning", gap->valuestring);
    EACH_ITEM (warning, member(report, "warnings"))
        add_notification(set, list, "warning", warning->valuestring);
    EACH_ITEM (assumption, member(report, "assumptions"))
        add_notification(set, list, "note", assumption->valuestring);
}

void sarif_write(writer *out, const cJSON *report, source_set *sources)
{
    cJSON *log = cJSON_CreateObject();
    add_text(sources, log, "$schema", SCHEMA);
    add_text(sources, log, "version", "2.1.0");
    cJSON *run = add_object(sources, add_list(sources, log, "runs"), NULL);
    cJSON *driver = add_object(sources, add_object(sources, run, "tool"), "driver");
    add_text(sources, driver, "name", "symexe");
    add_text(sources, driver, "version", sx_version());
    add_results(sources, add_list(sources, run, "results"), add_list(sources, driver, "rules"),
                report);
    add_text(sources, run, "columnKind", "unicodeCodePoints");
    add_invocation(sources, run, report);
    add_text(sources, add_object(sources, run, "properties"), "verdict",
             text_of(report, "verdict"));

    char *text = cJSON_Print(log);
    sources->memory.exhausted |= !text;
    write_text(out, text ? text : "");
    write_text(out, "\n");
    cJSON_free(text);
    cJSON_Delete(log);
}
