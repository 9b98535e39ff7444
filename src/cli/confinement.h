/* Keeps the real calls of `replay --native` from the user's files and from the network. */
#ifndef CLI_CONFINEMENT_H
#define CLI_CONFINEMENT_H

#include <stdbool.h>

/* For good, gives the process an empty file system in memory, with a working folder of the same
 * name. The system's libraries and data, the loaded objects and `readable`, a list as in the option
 * "allow-reads", are there to be read.
 *
 * Where the kernel refuses the namespaces for that, it forbids changing any file, and warns; unless
 * the call `needs_files`. Returns false after complaining. */
bool confine_process(const char *readable, bool needs_files);

#endif
