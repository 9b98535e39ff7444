/* Built with optimisation, which keeps a loop's pointers in registers. */
#include "subjects.h"

static const char *volatile keywords[] = {"NOTATION", "NMTOKENS", "standalone"};

static __attribute__((noinline)) int begins_by_pointer(const uint8_t *at, const uint8_t *end,
                                                       const char *word)
{
    for (; *word; word++, at++)
        if (at == end || *at != (uint8_t)*word)
            return 0;
    return 1;
}

static __attribute__((noinline)) int begins_by_index(const uint8_t *data, size_t size,
                                                     const char *word)
{
    size_t i = 0;
    while (i < size && word[i] && data[i] == (uint8_t)word[i])
        i++;
    return !word[i];
}

int compares_keywords_itself(const uint8_t *data, size_t size)
{
    if (begins_by_pointer(data, data + size, keywords[0]))
        return 1;
    if (begins_by_pointer(data, data + size, keywords[1]))
        return 2;
    return begins_by_index(data, size, keywords[2]) ? 3 : 0;
}
