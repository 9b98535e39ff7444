#include "support/error.h"

#include <stdarg.h>
#include <stdio.h>

sx_status error_set(error_record *error, sx_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return error->status = status;
}
