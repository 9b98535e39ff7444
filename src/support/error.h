/* A status with its message. It needs no memory, so that it can report the lack of it. */
#ifndef SUPPORT_ERROR_H
#define SUPPORT_ERROR_H

#include <symexe/context.h>

#ifdef __GNUC__
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#else
#define PRINTF_LIKE(format_at, first_at)
#endif

enum { MESSAGE_BYTES = 1024 };

typedef struct {
    sx_status status;
    char message[MESSAGE_BYTES]; /* the cause; the public call puts its own name in front */
} error_record;

/* Overwrites the record, and returns `status`. */
sx_status error_set(error_record *error, sx_status status, const char *format, ...)
    PRINTF_LIKE(3, 4);

#endif
