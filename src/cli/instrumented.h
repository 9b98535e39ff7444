/* Some sanitizers' code needs memory that only their own start-up maps, and the engine would take
 * each access to it for a fault. */
#ifndef CLI_INSTRUMENTED_H
#define CLI_INSTRUMENTED_H

/* The word after -fsanitize= for such a one whose library is linked into the file, or NULL. */
const char *unsupported_sanitizer(const char *file_name);

#endif
