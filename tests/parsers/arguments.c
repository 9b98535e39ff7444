/* The command line, as words between spaces: it is refused with one complaint, or is complete. */
#include <stdlib.h>
#include <string.h>

#include "cli/arguments.h"
#include "parsers/targets.h"

enum { MOST_WORDS = 32 };

void fuzz_arguments(const char *data, size_t size)
{
    char *line = exact_copy(data, size + 1), *words[MOST_WORDS + 1] = {"symexe"};
    int count = 1;
    for (char *at = line; at && count < MOST_WORDS; count++) {
        words[count] = at;
        if ((at = strchr(at, ' ')))
            *at++ = '\0';
    }
    sx_context *cx = sx_context_new();
    arguments a;
    bool taken = arguments_parse(&a, cx, count, words);
    REQUIRE(take_complaints() == !taken);
    if (taken) {
        REQUIRE(sx_error(cx) == SX_OK && a.least <= a.most && a.command != COMMAND_SPLIT);
        REQUIRE(a.input_count + a.kept_count < (size_t)count);
        REQUIRE(a.library || a.command == COMMAND_HELP || a.command == COMMAND_VERSION ||
                (a.command == COMMAND_REPORT ? a.results != NULL : a.input_count > 0));
        REQUIRE(a.command != COMMAND_EQUIV || (a.counterpart && a.signature));
    }
    arguments_free(&a);
    sx_context_free(cx);
    free(line);
}
