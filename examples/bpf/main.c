/* bpf-check: answers questions about tcpdump filters for all packets at once. This file reads the
 * command line; interpret.c, paths.c and compare.c are the ones that use libsymexe. */
#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include <pcap/pcap.h>

#include "commands.h"

/* Later versions of libpcap reject a packet after this many backward jumps. */
enum { MOST_LOOPS = 64, ANY_COUNT = -1 };

static const char help[] =
    "usage: bpf-check [OPTION]... COMMAND\n"
    "\n"
    "  paths EXPR OUT.pcap   write a packet for each path through a tcpdump filter\n"
    "  equiv EXPR1 EXPR2     prove two filters equivalent, or print a packet that parts them\n"
    "  optimizer [EXPR]...   compare libpcap's optimised with its unoptimised code\n"
    "  demo                  show all three\n"
    "\n"
    "  -m, --min-length N    only packets of N to 1514 captured bytes (default 0)\n"
    "  -t, --truncated       also packets that were longer on the wire than in the capture\n"
    "  -y, --link-type NAME  such as EN10MB (the default), RAW or LINUX_SLL\n"
    "  -O, --no-optimize     use unoptimised code for paths and equiv\n"
    "  -l, --max-loops N     follow up to N backward jumps of `protochain` (default 2)\n"
    "  -h, --help            print this text\n"
    "\n"
    "Exit status: 0 done or equivalent, 1 different, 2 undecided or incomplete, 3 error.\n";

static const struct option options[] = {
    {"min-length", required_argument, NULL, 'm'},
    {"truncated", no_argument, NULL, 't'},
    {"link-type", required_argument, NULL, 'y'},
    {"no-optimize", no_argument, NULL, 'O'},
    {"max-loops", required_argument, NULL, 'l'},
    {"help", no_argument, NULL, 'h'},
    {NULL, 0, NULL, 0},
};

static const struct {
    const char *name;
    command *run;
    int operand_count;
    const char *operands;
} commands[] = {
    {"paths", command_paths, 2, "a filter in quotes and a file"},
    {"equiv", command_equiv, 2, "two filters, each in quotes"},
    {"optimizer", command_optimizer, ANY_COUNT, "filters"},
    {"demo", command_demo, 0, "no operands"},
};

static bool read_number(const char *option, const char *text, unsigned most, unsigned *number)
{
    char *end;
    unsigned long value = strtoul(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || value > most) {
        fprintf(stderr, "bpf-check: %s takes a number from 0 to %u, not \"%s\"\n", option, most,
                text);
        return false;
    }
    *number = (unsigned)value;
    return true;
}

static bool apply_option(settings *with, int letter, const char *argument)
{
    switch (letter) {
    case 'm':
        return read_number("--min-length", argument, LONGEST_PACKET, &with->scope.least_length);
    case 'l':
        return read_number("--max-loops", argument, MOST_LOOPS, &with->scope.max_loops);
    case 't':
        with->scope.truncated = true;
        return true;
    case 'O':
        with->optimize = false;
        return true;
    case 'y':
        with->link_type = pcap_datalink_name_to_val(argument);
        if (with->link_type < 0)
            fprintf(stderr, "bpf-check: libpcap knows no link type \"%s\"\n", argument);
        return with->link_type >= 0;
    default:
        fputs("bpf-check: see --help\n", stderr);
        return false;
    }
}

static status run_in_context(settings *with, command *run, char **operands)
{
    status result = STATUS_ERROR;
    with->cx = sx_context_new();
    if (!with->cx)
        fputs("bpf-check: out of memory\n", stderr);
    else if (sx_error(with->cx) != SX_OK)
        fprintf(stderr, "bpf-check: %s\n", sx_error_message(with->cx));
    else
        result = run(with, (const char *const *)operands);
    sx_context_free(with->cx);
    return result;
}

static status dispatch(settings *with, int count, char **words)
{
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        if (strcmp(words[0], commands[i].name) != 0)
            continue;
        if (commands[i].operand_count == ANY_COUNT || commands[i].operand_count == count - 1)
            return run_in_context(with, commands[i].run, words + 1);
        fprintf(stderr, "bpf-check: %s takes %s\n", words[0], commands[i].operands);
        return STATUS_ERROR;
    }
    fprintf(stderr, "bpf-check: unknown command \"%s\"; see --help\n", words[0]);
    return STATUS_ERROR;
}

int main(int argc, char **argv)
{
    settings with = {.scope.max_loops = 2, .link_type = DLT_EN10MB, .optimize = true};
    for (int letter; (letter = getopt_long(argc, argv, "m:ty:Ol:h", options, NULL)) != -1;) {
        if (letter == 'h') {
            fputs(help, stdout);
            return STATUS_OK;
        }
        if (!apply_option(&with, letter, optarg))
            return STATUS_ERROR;
    }
    if (optind == argc) {
        fputs(help, stderr);
        return STATUS_ERROR;
    }
    return (int)dispatch(&with, argc - optind, argv + optind);
}
