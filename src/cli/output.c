#include "cli/output.h"

#include <inttypes.h>
#include <string.h>

#include "cli/program.h"
#include "cli/reproducer.h"
#include "cli/shell.h"
#include "cli/world.h"

#define CLEAR_LINE "\r\033[K"

/* Longer inputs are better saved to a file. */
enum { LONGEST_INLINE_INPUT = 128 };

static double statistic_or(const sx_report *report, const char *name, double otherwise)
{
    for (size_t i = 0; i < report->statistic_count; i++)
        if (strcmp(report->statistics[i]->name, name) == 0)
            return report->statistics[i]->value;
    return otherwise;
}

static double statistic(const sx_report *report, const char *name)
{
    return statistic_or(report, name, 0);
}

void print_clean_replay(const sx_report *report)
{
    int status = (int)statistic_or(report, "exit-status", -1);
    if (status >= 0 && (program.main || world_is_planned()))
        printf("no fault; exit status %d\n", status);
    else
        puts("no fault");
}

void show_progress(const sx_report *report, void *unused)
{
    (void)unused;
    fprintf(stderr,
            CLEAR_LINE "%.0f s: %" PRIu64 " paths done, %.0f open, %zu faults, %.0f M steps",
            statistic(report, "seconds"), report->paths, statistic(report, "open-paths"),
            report->fault_count, statistic(report, "steps") / 1e6);
}

void end_progress(void) { fputs(CLEAR_LINE, stderr); }

void print_results(sx_context *cx, const arguments *a)
{
    const sx_report *report = sx_get_report(cx);
    if (sx_error(cx) != SX_OK) {
        /* The error for a wrong signature has two more lines, which are safe to show. */
        const char *cause = cause_of(cx);
        const char *more_lines =
            strncmp(cause, "column ", strlen("column ")) == 0 ? strchr(cause, '\n') : NULL;
        complain("%.*s", (int)(more_lines ? (size_t)(more_lines - cause) : strlen(cause)), cause);
        if (more_lines)
            fprintf(stderr, "%s\n", more_lines + 1);
        return;
    }
    if (a->prints_json) {
        sx_print_report_json(report, stdout);
        return;
    }
    sx_print_report(report, stdout);
    for (size_t i = 0; a->shows_statistics && i < report->statistic_count; i++) {
        double value = report->statistics[i]->value;
        printf("  %-28s %14.*f\n", report->statistics[i]->name,
               value == (double)(uint64_t)value ? 0 : 6, value);
    }
}

static void print_quoted(const char *word) { shell_write_quoted(stdout, word); }

static void print_flag(const char *name, const char *value)
{
    printf(" --%s%c", name, strncmp(value, "--", strlen("--")) == 0 ? '=' : ' ');
    print_quoted(value);
}

/* So that it is not taken for a flag. */
static void print_file_name(const char *name)
{
    fputs(name[0] == '-' ? " ./" : " ", stdout);
    print_quoted(name);
}

static bool is_ktest(const char *file)
{
    const char *extension = strrchr(file, '.');
    return extension && strcmp(extension, ".ktest") == 0;
}

static void print_comparison(const arguments *a)
{
    print_file_name(a->counterpart);
    print_flag("signature", a->signature);
    if (a->inverts)
        fputs(" --inverse", stdout);
    if (a->precondition)
        print_flag("precondition", a->precondition);
}

/* Bytes on the line have no names, so each size must be given exactly. */
static void print_world_flags(const sx_input *input, size_t count)
{
    const char *name;
    size_t size;
    declaration d;
    for (size_t i = 0; i < count && (name = sx_input_at(input, i, NULL, &size)); i++) {
        char value[LONGEST_FILE_NAME + sizeof "=18446744073709551615"];
        world_declaration_of(name, size, &d);
        snprintf(value, sizeof value, "%s%s%zu", d.text ? d.text : "", d.text ? "=" : "", size);
        print_flag(flag_of(d.kind), value);
    }
}

static void print_replay_command(const sx_fault *fault, const arguments *a)
{
    size_t size;
    const uint8_t *bytes = sx_input_bytes(fault->input, &size);
    /* A raw file is replayed as data, and data on the line can hold nothing else. */
    const char *file = fault->input_file;
    bool uses_file = file && (a->has_size || is_ktest(file));
    bool has_more_than_data = a->has_size && sx_input_at(fault->input, 1, NULL, NULL);
    if (!uses_file && (size > LONGEST_INLINE_INPUT || has_more_than_data)) {
        printf("  run again with %s, which saves the input\n",
               file ? "--out.format ktest" : "--out DIR");
        return;
    }
    fputs("  ", stdout);
    print_quoted(a->program);
    fputs(a->command == COMMAND_EQUIV ? " equiv" : " replay", stdout);
    print_file_name(a->library);
    if (a->command == COMMAND_EQUIV)
        print_comparison(a);
    if (a->entry)
        print_flag("entry", a->entry);
    for (size_t i = 0; i < a->kept_count; i++)
        print_flag(a->kept[i].name, a->kept[i].value);
    if (uses_file && a->has_size && is_ktest(file))
        printf(" --size %zu..%zu", a->least, a->most);
    if (uses_file) {
        print_file_name(file);
    } else {
        char hex[2 * LONGEST_INLINE_INPUT + 1] = "";
        for (size_t i = 0; i < size; i++)
            snprintf(hex + 2 * i, 3, "%02x", bytes[i]);
        print_world_flags(fault->input, a->declared_count);
        print_flag(a->has_size ? "data" : "values", hex);
    }
    putchar('\n');
}

bool present_faults(const sx_report *report, const arguments *a, const char *out)
{
    for (size_t i = 0; i < report->fault_count; i++) {
        const sx_fault *fault = report->faults[i];
        if (!a->prints_json) {
            printf("%sTo replay fault %zu:\n", i == 0 ? "\n" : "", i + 1);
            print_replay_command(fault, a);
        }
        if (!program.main)
            continue;
        if (!a->prints_json)
            puts("To run the real program on it:");
        if (out[0] && !reproducer_save(fault->input, program.name, out, i + 1, !a->prints_json))
            return false;
        if (!out[0] && !a->prints_json)
            reproducer_print(fault->input, program.name);
    }
    return true;
}
