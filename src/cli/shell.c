#include "cli/shell.h"

#include <stdbool.h>
#include <string.h>

static bool is_printable(uint8_t byte) { return byte >= ' ' && byte <= '~'; }

void shell_write_printing(FILE *to, const uint8_t *bytes, size_t size)
{
    fputs("printf '", to);
    for (size_t i = 0; i < size; i++) {
        bool is_special = strchr("'\\%", bytes[i]) || (i == 0 && bytes[i] == '-');
        fprintf(to, is_printable(bytes[i]) && !is_special ? "%c" : "\\%03o", bytes[i]);
    }
    fputc('\'', to);
}

void shell_write_quoted(FILE *to, const char *word)
{
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
                                "_-+./:,@";
    if (word[0] && !word[strspn(word, plain)]) {
        fputs(word, to);
        return;
    }
    fputc('\'', to);
    for (; *word; word++) {
        if (*word == '\'')
            fputs("'\\''", to);
        else
            fputc(*word, to);
    }
    fputc('\'', to);
}

void shell_write_word(FILE *to, const char *word)
{
    size_t printable = 0;
    while (is_printable((uint8_t)word[printable]))
        printable++;
    if (!word[printable]) {
        shell_write_quoted(to, word);
        return;
    }
    fputs("\"$(", to);
    shell_write_printing(to, (const uint8_t *)word, strlen(word));
    fputs(")\"", to);
}
