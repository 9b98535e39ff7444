/* Prints the library's options with their keywords, its kinds of fault and its statistics. */
#include <string.h>

#include <symexe/symexe.h>

#include "support/fault_kind.h"

static void list_options(void)
{
    const sx_option_info *option;
    for (size_t i = 0; (option = sx_option_at(i)); i++) {
        printf("option %s\n", option->name);
        for (const char *word = option->values; strchr(option->values, '|') && *word;) {
            size_t length = strcspn(word, "|");
            printf("option %s=%.*s\n", option->name, (int)length, word);
            word += length + (word[length] == '|');
        }
    }
}

static int target(const uint8_t *data, size_t size) { return size && data[0]; }

int main(void)
{
    list_options();
    for (int kind = 0; kind < FAULT_KIND_COUNT; kind++)
        printf("fault %s\n", fault_kind_name((fault_kind)kind));

    /* Flipping a seed with coverage on gives every statistic. */
    sx_context *cx = sx_context_new();
    sx_set_option(cx, "coverage", "on");
    sx_flip_target(cx, target, (const uint8_t *)"a", 1, 1);
    const sx_report *report = sx_get_report(cx);
    for (size_t i = 0; i < report->statistic_count; i++)
        printf("statistic %s\n", report->statistics[i]->name);
    sx_context_free(cx);
    return 0;
}
