/* Any bytes as words of a POSIX shell. */
#ifndef CLI_SHELL_H
#define CLI_SHELL_H

#include <stdint.h>
#include <stdio.h>

/* With its bytes as they are. */
void shell_write_quoted(FILE *to, const char *word);

/* In printable ASCII alone. The word must not end in a newline, which would be lost. */
void shell_write_word(FILE *to, const char *word);

/* A command that prints the bytes, likewise. */
void shell_write_printing(FILE *to, const uint8_t *bytes, size_t size);

#endif
