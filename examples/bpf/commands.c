#include "commands.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "compare.h"
#include "everyday.h"
#include "paths.h"

static bool compile(filter *code, const char *expression, int link_type, bool optimize)
{
    char error[PCAP_ERRBUF_SIZE];
    if (filter_compile(code, expression, link_type, optimize, error))
        return true;
    fprintf(stderr, "bpf-check: cannot compile \"%s\": %s\n", expression, error);
    return false;
}

static status cannot_write(const char *file, const char *cause)
{
    fprintf(stderr, "bpf-check: cannot write %s: %s\n", file, cause);
    return STATUS_ERROR;
}

static void dump_packet(const packet *found, void *dumper)
{
    struct pcap_pkthdr header = {.caplen = found->captured_length, .len = found->wire_length};
    pcap_dump(dumper, &header, found->bytes);
}

static status print_census(const path_census *census)
{
    printf("%" PRIu64 " paths: %" PRIu64 " accept, %" PRIu64 " reject\n",
           census->accepted + census->rejected, census->accepted, census->rejected);
    if (census->disputed > 0) {
        printf("pcap_offline_filter disagrees on %" PRIu64 " packets\n", census->disputed);
        return STATUS_DIFFERENT;
    }
    puts("pcap_offline_filter agrees on every packet");
    if (census->gap)
        printf("incomplete: %s\n", census->gap);
    return census->gap ? STATUS_UNDECIDED : STATUS_OK;
}

static status write_paths(const settings *with, const filter *code, const char *file)
{
    if (strcmp(file, "-") == 0)
        return cannot_write("to standard output", "the summary goes there; name a file");
    pcap_t *capture = pcap_open_dead(with->link_type, LONGEST_PACKET);
    if (!capture)
        return cannot_write(file, "out of memory");
    status result = STATUS_ERROR;
    pcap_dumper_t *dumper = pcap_dump_open(capture, file);
    if (dumper) {
        path_census census = list_paths(with->cx, code, &with->scope, dump_packet, dumper);
        bool written = pcap_dump_flush(dumper) == 0 && !ferror(pcap_dump_file(dumper));
        result = written ? print_census(&census) : cannot_write(file, strerror(errno));
        pcap_dump_close(dumper);
    } else {
        fprintf(stderr, "bpf-check: cannot write %s\n", pcap_geterr(capture));
    }
    pcap_close(capture);
    return result;
}

status command_paths(const settings *with, const char *const *operands)
{
    filter code;
    if (!compile(&code, operands[0], with->link_type, with->optimize))
        return STATUS_ERROR;
    status result = write_paths(with, &code, operands[1]);
    pcap_freecode(&code);
    return result;
}

static const char *verdict_on(const filter *code, const packet *sample)
{
    return filter_run(code, sample) ? "accepts" : "rejects";
}

static void print_bytes(const packet *sample)
{
    unsigned shown = sample->captured_length;
    while (shown > 64 && sample->bytes[shown - 1] == 0)
        shown--;
    for (unsigned i = 0; i < shown; i++) {
        if (i % 16 == 0)
            printf("    %04x ", i);
        printf(" %02x%s", sample->bytes[i], i % 16 == 15 || i + 1 == shown ? "\n" : "");
    }
    if (shown < sample->captured_length)
        puts("    and zeros to the end");
}

static void print_witness(const filter pair[2], const char *const names[2], const packet *witness)
{
    printf("  in pcap_offline_filter, %s %s and %s %s this packet of %" PRIu32 " bytes", names[0],
           verdict_on(&pair[0], witness), names[1], verdict_on(&pair[1], witness),
           witness->captured_length);
    if (witness->wire_length != witness->captured_length)
        printf(" (%" PRIu32 " on the wire)", witness->wire_length);
    putchar('\n');
    print_bytes(witness);
}

static status print_comparison(const settings *with, const filter pair[2],
                               const char *const names[2])
{
    comparison result = compare_filters(with->cx, pair, &with->scope);
    if (result.outcome == UNDECIDED) {
        printf("  undecided: %s\n", result.reason);
        return STATUS_UNDECIDED;
    }
    if (result.outcome == EQUIVALENT) {
        printf("  equivalent for all packets of %u to %d bytes (%" PRIu64 " paths)\n",
               with->scope.least_length, LONGEST_PACKET, result.paths);
        return STATUS_OK;
    }
    comparison longest = result;
    if (!lengthen_witness(with->cx, pair, &with->scope, &longest))
        printf("  different; undecided up to which length: %s\n", longest.reason);
    else if (longest.witness.captured_length == LONGEST_PACKET)
        printf("  different, even at %d bytes\n", LONGEST_PACKET);
    else
        printf("  different, but equivalent for all packets of %" PRIu32 " to %d bytes\n",
               longest.witness.captured_length + 1, LONGEST_PACKET);
    print_witness(pair, names, &result.witness);
    return STATUS_DIFFERENT;
}

static status compare_expressions(const settings *with, const char *const expressions[2],
                                  const bool optimize[2], const char *const names[2])
{
    filter pair[2];
    if (!compile(&pair[0], expressions[0], with->link_type, optimize[0]))
        return STATUS_ERROR;
    status result = STATUS_ERROR;
    if (compile(&pair[1], expressions[1], with->link_type, optimize[1])) {
        result = print_comparison(with, pair, names);
        pcap_freecode(&pair[1]);
    }
    pcap_freecode(&pair[0]);
    return result;
}

static status worse(status a, status b) { return a > b ? a : b; }

status command_equiv(const settings *with, const char *const *operands)
{
    printf("\"%s\" against \"%s\"\n", operands[0], operands[1]);
    return compare_expressions(with, operands, (bool[]){with->optimize, with->optimize},
                               (const char *[]){"the first", "the second"});
}

status command_optimizer(const settings *with, const char *const *operands)
{
    status result = STATUS_OK;
    for (const char *const *each = *operands ? operands : everyday_filters; *each; each++) {
        printf("\"%s\", optimised against unoptimised\n", *each);
        clock_t start = clock();
        status one =
            compare_expressions(with, (const char *[]){*each, *each}, (bool[]){true, false},
                                (const char *[]){"the optimised code", "the unoptimised"});
        if (one != STATUS_ERROR)
            printf("  %.1f ms\n", 1e3 * (double)(clock() - start) / CLOCKS_PER_SEC);
        result = worse(result, one);
    }
    return result;
}

status command_demo(const settings *with, const char *const *operands)
{
    (void)operands;
    puts("1. A packet for each path through \"tcp port 80\" (bpf-check paths)\n");
    status paths = command_paths(with, (const char *[]){"tcp port 80", "/dev/null", NULL});

    puts("\n2. Do two filters mean the same? (bpf-check equiv)\n");
    status compared = command_equiv(with, (const char *[]){"tcp port 80", "port 80 and tcp", NULL});
    compared =
        worse(compared, command_equiv(with, (const char *[]){"ip and tcp dst port 80",
                                                             "tcp and ip[22:2] = 80", NULL}));

    puts("\n3. Does libpcap's optimiser keep a filter's meaning? (bpf-check optimizer)\n");
    const char *filters[] = {"vlan and udp", "ip[2:2] > 576", "tcp port 80 or tcp port 443", NULL};
    compared = worse(compared, command_optimizer(with, filters));

    /* A difference between filters is a finding of the demonstration, not its failure. */
    return worse(paths, compared == STATUS_DIFFERENT ? STATUS_OK : compared);
}
