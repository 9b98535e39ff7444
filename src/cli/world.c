#include "cli/world.h"

#include <stdlib.h>
#include <string.h>

#include "cli/entry.h"
#include "cli/files.h"
#include "support/vector.h"

#define FILE_PREFIX "file:"
#define ARGUMENT_PREFIX "argv["
#define STDIN_NAME "<stdin>"
#define PACKET_NAME "<packet>"

/* The engine reads these, and knows the bounds of static variables. */
static struct {
    declaration declared;
    char name[LONGEST_FILE_NAME + 1];
} plan[MOST_DECLARATIONS];
static size_t planned;
static bool writes_files;

/* They end where the array does, so that reading past the null pointer is a fault. */
static char *argument_values[MOST_DECLARATIONS + 2];
static int argument_count;
static char *program_name;

static bool is_argument(const declaration *d)
{
    return d->kind == DECLARED_ARGUMENT || d->kind == DECLARED_FIXED_ARGUMENT;
}

enum { ARGUMENT_SLOTS = COUNT_OF(argument_values) };

static void add_to_plan(const declaration *d)
{
    plan[planned].declared = *d;
    if (is_argument(d))
        snprintf(plan[planned].name, sizeof plan->name, ARGUMENT_PREFIX "%d]", argument_count++);
    else if (d->kind == DECLARED_FILE)
        snprintf(plan[planned].name, sizeof plan->name, "%s", d->text);
    planned++;
    argument_values[ARGUMENT_SLOTS - 1 - argument_count] = program_name;
}

static void empty_plan(void)
{
    planned = 0;
    argument_count = 1;
    argument_values[ARGUMENT_SLOTS - 1 - argument_count] = program_name;
}

void world_plan(const arguments *a, const char *program)
{
    program_name = (char *)program;
    writes_files = a->runs_natively;
    empty_plan();
    for (size_t i = 0; i < a->declared_count; i++)
        add_to_plan(&a->declared[i]);
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

bool world_declaration_of(const char *name, size_t size, declaration *out)
{
    *out = (declaration){.least = size, .most = size};
    if (starts_with(name, FILE_PREFIX)) {
        out->kind = DECLARED_FILE;
        out->text = name + strlen(FILE_PREFIX);
    } else if (starts_with(name, PACKET_NAME)) {
        out->kind = DECLARED_PACKET;
    } else if (strcmp(name, STDIN_NAME) == 0) {
        out->kind = DECLARED_STDIN;
    } else {
        out->kind = DECLARED_ARGUMENT;
        return starts_with(name, ARGUMENT_PREFIX);
    }
    return true;
}

void world_plan_for(const sx_input *input)
{
    empty_plan();
    const char *name;
    size_t size;
    declaration d;
    for (size_t i = 0; planned < MOST_DECLARATIONS && (name = sx_input_at(input, i, NULL, &size));
         i++)
        if (world_declaration_of(name, size, &d))
            add_to_plan(&d);
}

bool world_is_planned(void) { return planned > 0; }

/* A real call's file has a name of the library's choosing, and the program knows only its own. */
static void copy_real_file(const char *from, const char *to)
{
    if (!file_copy(from, to))
        exit(EXIT_ERROR);
}

/* It is an input too, so that a saved one holds the whole command line. */
RUNS_IN_ENGINE static char *sx_make_fixed_argument_(const char *name, const declaration *d)
{
    char *argument = sx_any_string(name, d->least, d->most);
    for (size_t i = 0; i < d->least; i++) {
        sx_given(argument[i] == d->text[i]);
        ((volatile char *)argument)[i] = d->text[i];
    }
    return argument;
}

RUNS_IN_ENGINE char **sx_make_world_(int *count)
{
    char **values = argument_values + ARGUMENT_SLOTS - 1 - argument_count, **next = values + 1;
    for (size_t i = 0; i < planned; i++) {
        const declaration *d = &plan[i].declared;
        if (d->kind == DECLARED_ARGUMENT) {
            *next++ = sx_any_string(plan[i].name, d->least, d->most);
        } else if (d->kind == DECLARED_FIXED_ARGUMENT) {
            *next++ = sx_make_fixed_argument_(plan[i].name, d);
        } else if (d->kind == DECLARED_STDIN) {
            sx_any_stdin(d->least, d->most);
        } else if (d->kind == DECLARED_PACKET) {
            sx_any_packet(d->least, d->most);
        } else {
            const char *made = sx_any_file(plan[i].name, d->least, d->most);
            if (writes_files)
                copy_real_file(made, plan[i].name);
        }
    }
    *count = argument_count;
    return values;
}
