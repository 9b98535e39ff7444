/* Ordinary executables.
 *
 * The loader will not open one into a running process, and rightly: its thread-local variables, its
 * copies of libc's variables and perhaps its address are those of a process's first module. So the
 * command has the loader start the program, with a copy of the command as a preloaded library. That
 * copy takes over where the program's start-up code would call its constructors and main(). */
#ifndef CLI_PROGRAM_H
#define CLI_PROGRAM_H

#include "cli/arguments.h"

/* Whether the file is an executable, and not a shared object. */
bool is_program_file(const char *name);

/* Replaces the process. `words` is the command's own argv. It returns only after complaining. */
void program_start(const char *name, char *const *words);

/* The program whose process this is. All zeros in the command's own. */
typedef struct {
    const char *name; /* absolute */
    sx_function main;
} hosting_program;

extern hosting_program program;

#endif
