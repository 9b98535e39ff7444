/* Counts the command's complaints in place of printing them. */
#include <stdarg.h>
#include <stdio.h>

#include "cli/complain.h"
#include "parsers/targets.h"

static unsigned complaints;

bool complain(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    REQUIRE(vsnprintf(NULL, 0, format, values) > 0);
    va_end(values);
    complaints++;
    return false;
}

unsigned take_complaints(void)
{
    unsigned count = complaints;
    complaints = 0;
    return count;
}
