/* A ledger is refused as damaged, or merges into a report whose findings survive being written and
 * read again. The data is tried as it is, and then with a right checksum. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include <symexe/symexe.h>

#include "explore/run_report.h"
#include "explore/share/outcome.h"
#include "parsers/targets.h"

static void put_findings(encoder *e, sx_context *cx)
{
    for (size_t i = 0; i < findings_fault_count(cx->shared.findings); i++)
        put_fault(e, cx->shared.findings, i);
    put_remarks(e, cx);
}

static void require_round_trip(sx_context *cx)
{
    static sx_context *other;
    other = other ? other : sx_context_new();
    heap h = {0};
    encoder first = {.heap = &h}, second = {.heap = &h};
    put_findings(&first, cx);
    decoder d = {first.bytes.items, first.bytes.items + first.bytes.count, false};
    REQUIRE(run_report_open(other, false));
    size_t count = findings_fault_count(cx->shared.findings);
    for (size_t i = 0; i < count; i++)
        take_fault(&d, other);
    take_remarks(&d, other);
    REQUIRE(!d.failed && d.at == d.end);
    put_findings(&second, other);
    REQUIRE(first.bytes.count == second.bytes.count &&
            memcmp(first.bytes.items, second.bytes.items, first.bytes.count) == 0);
    encoder_free(&first);
    encoder_free(&second);
}

static void merge(const void *ledger, size_t size)
{
    static sx_context *cx;
    if (!cx) {
        REQUIRE(mkdir("shards", 0777) == 0);
        cx = sx_context_new();
    }
    save_file("shards/ledger", ledger, size);
    sx_clear_error(cx);
    sx_verdict verdict = sx_merge_shards(cx, (const char *[]){"."}, 1);
    REQUIRE(sx_error(cx) == SX_OK || sx_error(cx) == SX_ERROR_FORMAT);
    REQUIRE((verdict == SX_INVALID) == (sx_error(cx) != SX_OK));
    if (verdict == SX_INVALID)
        return;
    const sx_report *report = sx_get_report(cx);
    REQUIRE(verdict != SX_PROVED || (report->paths && !report->fault_count && !report->gap_count));
    char *text = NULL;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    sx_print_report(report, stream);
    REQUIRE(sx_print_report_json(report, stream) == SX_OK && fclose(stream) == 0);
    for (size_t i = 0; i < length; i++)
        REQUIRE((unsigned char)text[i] >= ' ' || text[i] == '\n');
    free(text);
    require_round_trip(cx);
}

void fuzz_ledger(const char *data, size_t size)
{
    merge(data, size);
    heap h = {0};
    encoder sealed = {.heap = &h};
    put_raw(&sealed, data, size > sizeof(uint64_t) ? size - sizeof(uint64_t) : size);
    file_seal(&sealed);
    merge(sealed.bytes.items, sealed.bytes.count);
    encoder_free(&sealed);
}
