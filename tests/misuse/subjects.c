#include "subjects.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <symexe/property.h>

uint64_t larger_of(uint64_t a, uint64_t b) { return a > b ? a : b; }
uint64_t smaller_of(uint64_t a, uint64_t b) { return a < b ? a : b; }
uint64_t smaller_by_mask(uint64_t a, uint64_t b) { return b ^ ((a ^ b) & -(uint64_t)(a < b)); }

uint8_t *poke(uint8_t *bytes)
{
    if (bytes[0] % 2)
        bytes[1] = 7;
    return bytes + 1;
}

void larger_is_never_200(void *user)
{
    (void)user;
    uint8_t a = sx_any_u8("a");
    if (larger_of(a, sx_any_u8("b")) == 200)
        abort();
}

int parse_header(const uint8_t *data, size_t size)
{
    if (size < 2 || data[0] != 'H')
        return 0;
    return data[1] == 'I' ? data[2] : 1;
}

void format_a_name(void *user)
{
    (void)user;
    static const char *const names[] = {"one", "three"};
    char text[16];
    snprintf(text, sizeof text, "%s%d", names[sx_any_bool("which")], 7);
    char *copy = calloc(1, 5);
    if (copy)
        memcpy(copy, text, strlen(text) + 1);
    free(copy);
}

void recurse(void *user)
{
    size_t frame[(1 << 20) / sizeof(size_t)];
    frame[0] = *(size_t *)user - 1;
    if (frame[0] > 0)
        recurse(frame);
}

void ask_for_bytes(void *user)
{
    void *bytes = malloc(*(size_t *)user);
    sx_any_bytes("bytes", bytes, *(size_t *)user);
    free(bytes);
}

void ask_by_name(void *user) { sx_any_u8(user); }
