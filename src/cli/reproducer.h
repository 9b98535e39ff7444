/* How to run the real program on an input: its files, and a shell's command line. */
#ifndef CLI_REPRODUCER_H
#define CLI_REPRODUCER_H

#include <symexe/input.h>

/* Prints a command that makes the files in a new temporary folder, and runs the program there. */
void reproducer_print(const sx_input *input, const char *program);

/* Saves the files of a fault in OUT/reproducers/NUMBER, and that command as NUMBER.sh. With
 * `prints`, it also prints one that uses the saved files. Returns false after complaining. */
bool reproducer_save(const sx_input *input, const char *program, const char *out, size_t number,
                     bool prints);

#endif
