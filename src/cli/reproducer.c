#include "cli/reproducer.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "cli/files.h"
#include "cli/shell.h"
#include "cli/world.h"

#define STDIN_FILE "symexe.stdin"

enum { MOST_BYTES_ON_A_LINE = 4096 };

typedef struct {
    const char *name;
    const uint8_t *bytes;
    size_t size;
    bool is_declared;
    declaration declared;
    char stand_in[sizeof "symexe.file18446744073709551615"];
} part;

static bool part_at(const sx_input *input, size_t index, part *out)
{
    out->name = sx_input_at(input, index, &out->bytes, &out->size);
    out->is_declared = out->name && world_declaration_of(out->name, out->size, &out->declared);
    snprintf(out->stand_in, sizeof out->stand_in, "symexe.file%zu", index + 1);
    return out->name;
}

static bool is_of_kind(const part *p, declared_kind kind)
{
    return p->is_declared && p->declared.kind == kind;
}

/* No command that is written here makes a file outside its own folder. */
static bool stays_in_folder(const char *name)
{
    return name[0] && name[0] != '/' && strncmp(name, "../", strlen("../")) != 0 &&
           !strstr(name, "/../") && name[strlen(name) - 1] != '\n';
}

/* NULL for a part that is no file. */
static const char *file_of(const part *p)
{
    if (!is_of_kind(p, DECLARED_FILE))
        return is_of_kind(p, DECLARED_STDIN) ? STDIN_FILE : NULL;
    return stays_in_folder(p->declared.text) ? p->declared.text : p->stand_in;
}

static void write_file_maker(FILE *to, const part *p)
{
    const char *name = file_of(p), *slash = strrchr(name, '/');
    if (slash) {
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "./%.*s/", (int)(slash - name), name);
        fputs("mkdir -p ", to);
        shell_write_word(to, folder);
        fputs(" && ", to);
    }
    shell_write_printing(to, p->bytes, p->size);
    fputs(" >", to);
    shell_write_word(to, name);
    fputs(" && ", to);
}

static bool ends_in_newline(const part *p) { return p->size && p->bytes[p->size - 1] == '\n'; }

static void write_argument(FILE *to, const part *p, size_t index)
{
    char *word = ends_in_newline(p) ? NULL : strndup((const char *)p->bytes, p->size);
    fputc(' ', to);
    if (word)
        shell_write_word(to, word);
    else
        fprintf(to, "\"${a%zu%%.}\"", index);
    free(word);
}

static void write_run(FILE *to, const sx_input *input, const char *program)
{
    part p;
    /* A shell drops the newlines at the end of a command's output, unless something follows. */
    for (size_t i = 0; part_at(input, i, &p); i++) {
        if (!is_of_kind(&p, DECLARED_ARGUMENT) || !ends_in_newline(&p))
            continue;
        fprintf(to, "a%zu=$(", i);
        shell_write_printing(to, p.bytes, p.size);
        fputs("; echo .) && ", to);
    }
    fputs("exec ", to);
    shell_write_word(to, program);
    bool has_stdin = false;
    for (size_t i = 0; part_at(input, i, &p); i++) {
        has_stdin |= is_of_kind(&p, DECLARED_STDIN);
        if (is_of_kind(&p, DECLARED_ARGUMENT))
            write_argument(to, &p, i);
    }
    fprintf(to, " <%s)\n", has_stdin ? STDIN_FILE : "/dev/null");
}

/* As comments: what the command cannot arrange. */
static void write_caveats(FILE *to, const char *indent, const sx_input *input)
{
    part p;
    for (size_t i = 0; part_at(input, i, &p); i++) {
        bool is_elsewhere = file_of(&p) == p.stand_in;
        if (p.is_declared && !is_of_kind(&p, DECLARED_PACKET) && !is_elsewhere)
            continue;
        if (is_elsewhere)
            fprintf(to, "%s# it needs %s at ", indent, p.stand_in);
        else
            fprintf(to, "%s# this does not supply the input ", indent);
        shell_write_word(to, is_elsewhere ? p.declared.text : p.name);
        fputc('\n', to);
    }
}

static void write_whole_command(FILE *to, const char *indent, const sx_input *input,
                                const char *program)
{
    write_caveats(to, indent, input);
    fprintf(to, "%s(folder=$(mktemp -d) && cd \"$folder\" && ", indent);
    part p;
    for (size_t i = 0; part_at(input, i, &p); i++)
        if (file_of(&p))
            write_file_maker(to, &p);
    write_run(to, input, program);
}

void reproducer_print(const sx_input *input, const char *program)
{
    size_t size;
    sx_input_bytes(input, &size);
    if (size <= MOST_BYTES_ON_A_LINE)
        write_whole_command(stdout, "  ", input, program);
    else
        puts("  # its files are too long for a line; a run with --out DIR saves those of faults");
}

static bool save_script(const char *name, const sx_input *input, const char *program)
{
    char *text = NULL;
    size_t size = 0;
    FILE *script = open_memstream(&text, &size);
    if (script)
        write_whole_command(script, "", input, program);
    bool is_saved =
        script && fclose(script) == 0 ? file_create(name, text, size) : complain("out of memory");
    free(text);
    return is_saved;
}

bool reproducer_save(const sx_input *input, const char *program, const char *out, size_t number,
                     bool prints)
{
    char folder[PATH_MAX], name[2 * PATH_MAX];
    snprintf(folder, sizeof folder, "%s%s/reproducers/%04zu", out[0] == '/' ? "" : "./", out,
             number);
    snprintf(name, sizeof name, "%s/", folder);
    make_folders_for(name);
    part p;
    for (size_t i = 0; part_at(input, i, &p); i++) {
        snprintf(name, sizeof name, "%s/%s", folder, file_of(&p) ? file_of(&p) : "");
        if (file_of(&p) && !file_create(name, p.bytes, p.size))
            return false;
    }
    if (prints) {
        write_caveats(stdout, "  ", input);
        fputs("  (cd ", stdout);
        shell_write_word(stdout, folder);
        fputs(" && ", stdout);
        write_run(stdout, input, program);
    }
    snprintf(name, sizeof name, "%s.sh", folder);
    return save_script(name, input, program);
}
