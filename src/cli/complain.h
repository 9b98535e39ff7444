/* How the command ends and reports its errors. */
#ifndef CLI_COMPLAIN_H
#define CLI_COMPLAIN_H

#include <stdbool.h>

enum { EXIT_PROVED = 0, EXIT_REFUTED = 1, EXIT_ERROR = 2, EXIT_UNKNOWN = 3 };

/* Prints one line on standard error, and returns false. */
__attribute__((format(printf, 1, 2))) bool complain(const char *format, ...);

#endif
