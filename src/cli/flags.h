/* symexe flags: prints what makes a compiler produce a checked build. */
#ifndef CLI_FLAGS_H
#define CLI_FLAGS_H

/* `words` follow "flags" on the command line, and end with NULL. Returns the exit status. */
int print_flags(char **words);

#endif
