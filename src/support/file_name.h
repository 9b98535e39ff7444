/* Names of files, as text: nothing here looks at the disk. */
#ifndef SUPPORT_FILE_NAME_H
#define SUPPORT_FILE_NAME_H

#include <stddef.h>

/* `name` as seen from `folder`, which may be NULL, without the "." and ".." that can be resolved.
 * Returns `buffer`, or `name` itself if the result does not fit. */
const char *file_name_join(const char *folder, const char *name, char *buffer, size_t capacity);

#endif
