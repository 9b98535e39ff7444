/* Reading and writing whole files. */
#ifndef SUPPORT_FILE_H
#define SUPPORT_FILE_H

#include <signal.h>

#include "support/error.h"

/* Of a test case, a shard, a ledger or a report. What could not be read back is not written. */
#define LARGEST_STORED_FILE ((size_t)0x7fffffff)

/* What a kill in file_replace() leaves behind starts with this. */
#define TEMPORARY_PREFIX ".symexe-"

/* Returns the contents and a terminator, for free(); or NULL. It also reads pipes. More than
 * `limit` bytes is SX_ERROR_FORMAT. */
char *file_read(const char *name, size_t limit, size_t *size, error_record *error);

/* On failure these two return false, with the cause in errno, and raise no signal. The first closes
 * the descriptor in any case. The second leaves a regular file as it was, and writes through a link
 * or a device. */
bool file_write_and_close(int descriptor, const void *bytes, size_t size);
bool file_replace(const char *name, const void *bytes, size_t size);

/* file_write_and_close() in three steps, so that many files can share the first and the last. A
 * write past RLIMIT_FSIZE, or to a pipe with no reader, also sends this thread a signal that would
 * end the host. A host that blocks the signal itself gets it as usual. */
void file_hold_signals(sigset_t *usual);
bool file_write_and_close_held(int descriptor, const void *bytes, size_t size,
                               const sigset_t *usual);
void file_release_signals(const sigset_t *usual);

/* Describes errno as "cannot ACTION NAME: CAUSE". */
sx_status file_error(error_record *error, const char *action, const char *name);

#endif
