/* The few real files that the command makes itself. */
#ifndef CLI_FILES_H
#define CLI_FILES_H

#include <stdbool.h>
#include <stddef.h>

/* Makes the folders that lead to the name's last part, where it can. */
void make_folders_for(const char *name);

/* These make those folders too. They return false after complaining. */
bool file_create(const char *name, const void *bytes, size_t size);
bool file_copy(const char *from, const char *to);

#endif
