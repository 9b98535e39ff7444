#include "cli/arguments.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "support/vector.h"

#define DEFAULT_SHARDS "16"

enum {
    LARGEST_DECLARED = 1 << 30,
    LONGEST_ARGUMENT = 128 * 1024 - 1, /* that Linux passes to a program */
};

const char *cause_of(const sx_context *cx)
{
    const char *message = sx_error_message(cx), *colon = strstr(message, ": ");
    return strncmp(message, "sx_", 3) == 0 && colon ? colon + 2 : message;
}

static bool read_count(const char **text, size_t *count)
{
    char *end;
    errno = 0;
    *count = strtoull(*text, &end, 10);
    bool valid = isdigit((unsigned char)**text) && errno == 0;
    *text = end;
    return valid;
}

static bool read_range(const char *flag, const char *text, size_t *least, size_t *most)
{
    const char *at = text;
    bool valid = read_count(&at, least);
    *most = *least;
    if (valid && strncmp(at, "..", 2) == 0) {
        at += 2;
        valid = read_count(&at, most);
    }
    return (valid && !*at && *least <= *most) ||
           complain("--%s takes a number of bytes or a range such as 1..16, not \"%s\"", flag,
                    text);
}

static bool read_size(arguments *out, const char *text)
{
    out->has_size = true;
    return read_range("size", text, &out->least, &out->most);
}

static const char *const declaring_flags[] = {[DECLARED_ARGUMENT] = "arg",
                                              [DECLARED_FIXED_ARGUMENT] = "fixed-arg",
                                              [DECLARED_FILE] = "file",
                                              [DECLARED_STDIN] = "stdin",
                                              [DECLARED_PACKET] = "packet"};

const char *flag_of(declared_kind kind) { return declaring_flags[kind]; }

static bool is_declaring(const char *name, declared_kind *kind)
{
    for (*kind = 0; *kind < COUNT_OF(declaring_flags); ++*kind)
        if (strcmp(name, flag_of(*kind)) == 0)
            return true;
    return false;
}

/* Cuts "NAME=SIZE" in two, and leaves the size in `text`. */
static bool read_file_name(declaration *d, char **text)
{
    char *equals = strrchr(*text, '=');
    if (!equals)
        return complain("--file takes a name and a size, as in settings.conf=0..8, not \"%s\"",
                        *text);
    *equals = '\0';
    d->text = *text;
    *text = equals + 1;
    const char *leaf = strrchr(d->text, '/') ? strrchr(d->text, '/') + 1 : d->text;
    return (leaf[0] && strcmp(leaf, ".") != 0 && strcmp(leaf, "..") != 0 &&
            strlen(leaf) <= NAME_MAX && strlen(d->text) <= LONGEST_FILE_NAME) ||
           complain("--file: no file can be called \"%s\"", d->text);
}

static bool repeats_earlier(const arguments *a, const declaration *d)
{
    for (const declaration *earlier = a->declared; earlier < d; earlier++)
        if (earlier->kind == d->kind &&
            (d->kind == DECLARED_STDIN ||
             (d->kind == DECLARED_FILE && strcmp(earlier->text, d->text) == 0)))
            return true;
    return false;
}

static bool lies_in(const char *name, const char *folder)
{
    return strncmp(name, folder, strlen(folder)) == 0 && name[strlen(folder)] == '/';
}

static bool is_apart_from_earlier(const arguments *a, const declaration *d)
{
    for (const declaration *earlier = a->declared; earlier < d; earlier++)
        if (earlier->kind == DECLARED_FILE &&
            (lies_in(d->text, earlier->text) || lies_in(earlier->text, d->text)))
            return complain("--file: %s and %s cannot both be files", earlier->text, d->text);
    return true;
}

static bool read_declaration(arguments *out, declared_kind kind, char *text)
{
    if (out->declared_count == MOST_DECLARATIONS)
        return complain("at most %d arguments, files and packets can be given", MOST_DECLARATIONS);
    declaration *d = &out->declared[out->declared_count++];
    *d = (declaration){kind, text, strlen(text), strlen(text)};
    if (kind == DECLARED_FIXED_ARGUMENT)
        return true;
    if ((kind == DECLARED_FILE && !read_file_name(d, &text)) ||
        !read_range(flag_of(kind), text, &d->least, &d->most))
        return false;
    size_t limit = kind == DECLARED_ARGUMENT ? LONGEST_ARGUMENT : LARGEST_DECLARED;
    if (d->most > limit)
        return complain("--%s takes at most %zu bytes, not %s", flag_of(kind), limit, text);
    if (kind == DECLARED_FILE && !is_apart_from_earlier(out, d))
        return false;
    return !repeats_earlier(out, d) ||
           complain("--%s%s%s is given twice", flag_of(kind), kind == DECLARED_FILE ? " " : "",
                    kind == DECLARED_FILE ? d->text : "");
}

/* By how the name starts, since an option's name has many spellings. */
static bool changes_faults(const char *name)
{
    static const char *const starts[] = {"check.",    "options",   "alloc", "allow",
                                         "max-steps", "max_steps", "io"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (strncasecmp(name, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

/* Where the text of one of the command's own flags goes; NULL for any other flag. */
static const char **text_field(arguments *out, const char *name)
{
    return strcmp(name, "entry") == 0          ? &out->entry
           : strcmp(name, "data") == 0         ? &out->data
           : strcmp(name, "corpus") == 0       ? &out->corpus
           : strcmp(name, "signature") == 0    ? &out->signature
           : strcmp(name, "precondition") == 0 ? &out->precondition
           : strcmp(name, "values") == 0       ? &out->values
                                               : NULL;
}

static bool set_flag(arguments *out, sx_context *cx, const char *name, char *value)
{
    declared_kind kind;
    if (is_declaring(name, &kind))
        return read_declaration(out, kind, value);
    if (strcmp(name, "shards") == 0)
        name = "split";
    if (strcmp(name, "size") == 0)
        return read_size(out, value);
    if (text_field(out, name)) {
        *text_field(out, name) = value;
        return true;
    }
    if (changes_faults(name))
        out->kept[out->kept_count++] = (struct kept_flag){name, value};
    sx_status status =
        strcmp(name, "options") == 0 ? sx_load_options(cx, value) : sx_set_option(cx, name, value);
    return status == SX_OK || complain("%s", cause_of(cx));
}

static bool set_switch(arguments *out, const char *flag)
{
    const struct {
        const char *flag;
        bool *field;
    } switches[] = {{"--stats", &out->shows_statistics},
                    {"--json", &out->prints_json},
                    {"--watch", &out->watches},
                    {"--inverse", &out->inverts},
                    {"--unconfined", &out->is_unconfined},
                    {"--native", &out->runs_natively}};
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        if (strcmp(flag, switches[i].flag) == 0)
            return *switches[i].field = true;
    return false;
}

/* Sets the flag at `argv[*at]`, written "--name value" or "--name=value", and steps past it. */
static bool read_flag(arguments *out, sx_context *cx, char **argv, int *at)
{
    char *name = argv[*at] + 2, *equals = strchr(name, '=');
    if (equals) {
        *equals = '\0';
        return set_flag(out, cx, name, equals + 1);
    }
    const char *value = argv[*at + 1];
    if (value && strncmp(value, "--", 2) != 0)
        return set_flag(out, cx, name, argv[++*at]);
    if (strcmp(name, "resume") == 0)
        return out->resumes_out = true;
    declared_kind kind;
    bool is_own = strcmp(name, "shards") == 0 || is_declaring(name, &kind) ||
                  text_field(out, name) || strcmp(name, "size") == 0 ||
                  strcmp(name, "options") == 0;
    if (!is_own && !sx_get_option(cx, name))
        return complain("%s", cause_of(cx));
    return complain("--%s needs a value", name);
}

static bool read_command(arguments *out, int argc, char **argv)
{
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0)
            return true;
    if (argc < 2)
        return complain("no command given; see symexe --help");
    static const char *const names[] = {
        [COMMAND_HELP] = "help",     [COMMAND_VERSION] = "--version", [COMMAND_RUN] = "run",
        [COMMAND_FLIP] = "flip",     [COMMAND_EQUIV] = "equiv",       [COMMAND_REPLAY] = "replay",
        [COMMAND_REPORT] = "report", [COMMAND_MERGE] = "merge",       [COMMAND_SPLIT] = "split",
        [COMMAND_FLAGS] = "flags"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        out->command = (command)i;
        if (strcmp(argv[1], names[i]) == 0)
            return true;
    }
    return complain("unknown command \"%s\"; see symexe --help", argv[1]);
}

static bool fits_equiv(const arguments *a)
{
    if (!a->counterpart)
        return complain("equiv takes two functions, as in old.so:f new.so:f");
    if (!a->signature)
        return complain("equiv needs a signature, as in --signature 'u32(u32)'");
    if (a->entry || a->has_size || a->data || a->runs_natively || a->corpus || a->watches)
        return complain(
            "--entry, --size, --data, --native, --corpus and --watch are not for equiv");
    return true;
}

static bool fits_merge(const arguments *a)
{
    if (a->entry || a->has_size || a->data || a->values || a->runs_natively || a->corpus ||
        a->watches || a->signature || a->precondition || a->inverts)
        return complain("merge takes folders, --out, --json and --stats");
    return a->input_count || complain("merge needs the folders of a split and of its shards");
}

/* Settles the options that depend on others. */
static bool complete_sharing(arguments *a, sx_context *cx)
{
    if (a->splits && strcmp(sx_get_option(cx, "split"), "0") == 0)
        sx_set_option(cx, "split", DEFAULT_SHARDS);
    a->splits = strcmp(sx_get_option(cx, "split"), "0") != 0;
    if (!a->resumes_out)
        return true;
    const char *folder = sx_get_option(cx, "out");
    return (folder[0] && sx_set_option(cx, "resume", folder) == SX_OK) ||
           complain("--resume needs a folder, or --out");
}

static bool fits_world(const arguments *a)
{
    if (a->is_unconfined && !a->runs_natively)
        return complain("--unconfined is for replay --native");
    for (const declaration *d = a->declared; d < a->declared + a->declared_count; d++) {
        if (a->command != COMMAND_RUN && a->command != COMMAND_REPLAY)
            return complain("--%s is for run, split and replay", flag_of(d->kind));
        if (a->has_size && (d->kind == DECLARED_ARGUMENT || d->kind == DECLARED_FIXED_ARGUMENT))
            return complain("--%s is for main, and an entry with --size has no arguments",
                            flag_of(d->kind));
    }
    return true;
}

static bool fits_command(const arguments *a)
{
    if (!fits_world(a))
        return false;
    if (a->command == COMMAND_MERGE)
        return fits_merge(a);
    if (a->command == COMMAND_EQUIV)
        return fits_equiv(a);
    if (a->signature || a->precondition || a->inverts)
        return complain("--signature, --precondition and --inverse are for equiv");
    if (!a->library)
        return complain("no shared object or program given; see symexe --help");
    bool flips = a->command == COMMAND_FLIP, solves = flips || a->command == COMMAND_RUN;
    if (solves && a->input_count)
        return complain("%s takes one shared object, so what is \"%s\"?", flips ? "flip" : "run",
                        a->inputs[0]);
    if (flips ? !a->corpus : a->corpus || a->watches)
        return complain(flips ? "flip needs --corpus DIR" : "--corpus and --watch are for flip");
    if (flips && a->prints_json)
        return complain("--json is not for flip, which makes a report for each seed");
    if (solves && (a->data || a->values || a->runs_natively))
        return complain("--data, --values and --native are for replay");
    if (a->command == COMMAND_REPLAY && !a->input_count && !a->data && !a->values)
        return complain("replay needs an input file; see symexe --help");
    return true;
}

bool arguments_parse(arguments *out, sx_context *cx, int argc, char **argv)
{
    *out = (arguments){.program = argv[0], .inputs = argv + 1};
    if (!read_command(out, argc, argv))
        return false;
    if (out->command == COMMAND_HELP || out->command == COMMAND_VERSION)
        return true;
    if (out->command == COMMAND_FLAGS) {
        out->inputs = argv + 2;
        return true;
    }
    if (out->command == COMMAND_REPORT) {
        out->results = argv[2];
        return (argc == 3 && argv[2][0] != '-') ||
               complain("report takes the folder of a run, and no flags; see symexe --help");
    }
    out->splits = out->command == COMMAND_SPLIT;
    if (out->splits)
        out->command = COMMAND_RUN;
    if (!(out->kept = calloc((size_t)argc, sizeof *out->kept)))
        return complain("out of memory");

    bool flags_ended = false;
    for (int at = 2; at < argc; at++) {
        if (flags_ended || argv[at][0] != '-') {
            if (out->library && out->command == COMMAND_EQUIV && !out->counterpart)
                out->counterpart = argv[at];
            else if (out->library || out->command == COMMAND_MERGE)
                out->inputs[out->input_count++] = argv[at];
            else
                out->library = argv[at];
        } else if (strcmp(argv[at], "--") == 0) {
            flags_ended = true;
        } else if (argv[at][1] != '-') {
            return complain("unknown flag %s; see symexe --help", argv[at]);
        } else if (!set_switch(out, argv[at]) && !read_flag(out, cx, argv, &at)) {
            return false;
        }
    }
    return fits_command(out) && complete_sharing(out, cx);
}

void arguments_free(arguments *parsed) { free(parsed->kept); }

void print_help(FILE *to)
{
    fputs(
        "Usage: symexe run LIB.so [--entry NAME] [--size N|A..B] [--OPTION VALUE]...\n"
        "       symexe run PROGRAM [--arg SIZE]... [--stdin SIZE] [--file NAME=SIZE]...\n"
        "       symexe replay LIB.so [--entry NAME] [--native] [--OPTION VALUE]... INPUT...\n"
        "       symexe flip LIB.so --corpus DIR [--watch] [--stats] [--entry NAME] [--size A..B]\n"
        "       symexe equiv A.so:NAME B.so:NAME --signature SIG [--inverse] [INPUT]...\n"
        "       symexe report DIR\n"
        "       symexe split LIB.so [--entry NAME] [--size N|A..B] [--shards N] --out DIR\n"
        "       symexe merge DIR... [--out DIR]\n"
        "       symexe flags [--compile|--link] CC\n"
        "\n"
        "run     explores a compiled function or a program on all inputs, for one that breaks it\n"
        "replay  runs it on saved inputs, with the same checks\n"
        "flip    adds inputs to a fuzzer's corpus, for the branches that its files do not take\n"
        "equiv   compares two functions on all inputs, or on saved ones\n"
        "report  writes report.html and report.sarif into the folder that --out filled\n"
        "split   divides a run into DIR/shards/*.shard, each for a run with --shard FILE\n"
        "merge   joins the folders of a split and of its shards' runs into one report\n"
        "flags   prints what makes gcc or clang produce a checked build, which has exact bounds\n"
        "\n"
        "  --entry NAME    the function; by default LLVMFuzzerTestOneInput, or else main\n"
        "  --size N|A..B   it is int NAME(const uint8_t *data, size_t size), on so many bytes;\n"
        "                  without this it takes no arguments, and makes its own inputs with\n"
        "                  sx_any_*, klee_* or __VERIFIER_nondet_*\n"
        "  --arg SIZE      main gets one more argument, of N or A..B arbitrary bytes\n"
        "  --fixed-arg TEXT\n"
        "                  or this one; put = before a text that starts with two dashes\n"
        "  --stdin SIZE    standard input has so many arbitrary bytes; without this it is empty\n"
        "  --file NAME=SIZE\n"
        "                  so has this file, in each path's own memory; others do not exist\n"
        "  --packet SIZE   sockets receive one more packet\n"
        "  --options FILE  read options from a file of \"name = value\" lines\n"
        "  --json          print the report as JSON\n"
        "  --stats         print where the work went\n"
        "  --data HEX      replay these bytes as the entry's data\n"
        "  --values HEX    replay these bytes as the inputs that the entry makes\n"
        "  --native        replay by a real call, as for gdb or valgrind\n"
        "  --unconfined    let that call use the real files and the network\n"
        "  --corpus DIR    the folder of seeds to flip, which also receives the new inputs\n"
        "  --watch         go on flipping the files that arrive there, until interrupted\n"
        "  --signature SIG what equiv's functions take: 'u32(u32)', 'void(out[n], in[n], u64 "
        "n=0..8)'\n"
        "  --inverse       check that the second function undoes the first\n"
        "  --precondition LIB.so:NAME\n"
        "                  compare only on the arguments for which this function returns true\n"
        "  --shards N      how many shards split makes; " DEFAULT_SHARDS " by default\n"
        "  --help, --version\n"
        "\n"
        "Exit status: 0 proved, or replayed or flipped with no fault; 1 refuted; 2 wrong usage or\n"
        "an error; 3 unknown.\n"
        "\n"
        "Options (here, confirm is native unless you set it):\n",
        to);
    const sx_option_info *option;
    for (size_t i = 0; (option = sx_option_at(i)); i++)
        fprintf(to, "  --%s %s (default: %s)\n      %s\n", option->name, option->values,
                option->default_value[0] ? option->default_value : "none", option->help);
}
