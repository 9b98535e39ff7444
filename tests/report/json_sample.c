/* Prints, in the user's locale, a report that uses its argument for every string. */
#include <locale.h>
#include <math.h>

#include "report/findings.h"
#include "report/input.h"

int main(int count, char **arguments)
{
    const char *text = arguments[count - 1];
    const input_part parts[] = {
        {text, SX_U64, (const uint8_t *)"\xff\xff\xff\xff\xff\xff\xff\xff", 8},
        {"small", SX_I16_BE, (const uint8_t *)"\xff\xfe", 2},
        {"", SX_VOID, (const uint8_t *)"\0\x9a", 2}};
    const sx_frame stack[] = {{text, text, 9, text, UINT64_MAX}, {0}};
    setlocale(LC_ALL, "");
    heap h = {0};
    findings *f = findings_new(&h);
    findings_count_paths(f, 1);
    findings_add_fault(f, &(fault_details){1, text, text, stack, 2, input_new(parts, 3)});
    findings_confirm(f, 0, CONFIRMATION_PASSED, text);
    findings_set_input_file(f, 0, text);
    findings_add_gap(f, text, NULL);
    findings_set_statistic(f, "forks", 123456789012);
    findings_set_statistic(f, "seconds", 0.25);
    findings_set_statistic(f, "tiny", -1.5e-9);
    findings_set_statistic(f, "ratio", NAN);
    sx_status status = sx_print_report_json(findings_report(f, 0), stdout);
    findings_free(f);
    return status != SX_OK;
}
