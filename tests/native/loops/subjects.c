/* Loops with far too many paths to walk. Each is right, and with SLIP has a fault that few inputs
 * show, and only in a late round. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "../machine/case.h"

#ifndef SLIP
#define SLIP 0
#endif

/* A chain of records, each with a tag and a length. */
int records(const uint8_t *data, size_t size)
{
    char *name = HIDE((char *)malloc(40));
    for (size_t at = 0; size - at >= 2;) {
        size_t length = data[at + 1];
        if (length > size - at - 2)
            break;
        if (data[at] == 'N' && length < 40U + (SLIP && at > 90)) {
            memcpy(name, data + at + 2, length);
            name[length] = 0;
            KEEP(name);
        }
        at += 2 + length;
    }
    free(name);
    return 0;
}

/* Two cursors that move by different steps. */
int percent_signs(const uint8_t *data, size_t size)
{
    uint8_t *start = HIDE((uint8_t *)malloc(size)), *out = start;
    for (const uint8_t *end = data + size; data < end; out++) {
        if (*data != '%') {
            *out = *data++;
        } else if (end - data >= 3 - (SLIP && out - start > 30)) {
            *out = (uint8_t)(data[1] << 4 | (data[2] & 15));
            data += 3;
        } else {
            break;
        }
    }
    KEEP(start);
    free(start);
    return 0;
}

/* Few states, in a relation that no range gives. */
int ring(const uint8_t *data, size_t size)
{
    unsigned first = 0, next = 0, held = 0;
    for (size_t i = 0; i < size; i++) {
        if (data[i] == 'p' && held < 5) {
            next = next == 4U + (SLIP && i > 50) ? 0 : next + 1;
            held++;
        } else if (data[i] == 'g' && held) {
            first = first == 4 ? 0 : first + 1;
            held--;
        }
        REQUIRE((first + held) % 5 == HIDE(next));
    }
    return 0;
}

/* An array that the loop both writes and reads. */
int nesting(const uint8_t *data, size_t size)
{
    uint8_t *open = HIDE((uint8_t *)malloc(24));
    int depth = 0;
    for (size_t i = 0; i < size; i++) {
        if (data[i] == '(' || data[i] == '<') {
            if (depth == 24 + SLIP)
                break;
            open[depth++] = data[i];
        } else if (data[i] == ')' && (!depth || open[--depth] != '(')) {
            break;
        }
    }
    free(open);
    return depth;
}

/* An inner loop that needs what the outer one has checked. */
int runs(const uint8_t *data, size_t size)
{
    volatile uint8_t *out = HIDE((uint8_t *)malloc(300));
    size_t made = 0;
    for (size_t at = 0; at + 1 < size && data[at] <= 300U + SLIP - made; at += 2)
        for (size_t left = data[at]; left; left--)
            out[made++] = data[at + 1];
    free((void *)out);
    return 0;
}

/* A model's scan, from a symbolic position. */
int lines(const uint8_t *data, size_t size)
{
    int comments = 0;
    for (size_t at = 0; at < size + (SLIP && comments == 3);) {
        comments += data[at] == '#';
        const uint8_t *end = memchr(data + at, '\n', size - at);
        if (!end)
            break;
        at = (size_t)(end - data) + 1;
    }
    return comments;
}

int any_count(const uint8_t *data, size_t size)
{
    (void)size;
    size_t count = (size_t)data[0] << 16 | (size_t)data[1] << 8 | data[2];
    volatile uint32_t *words = HIDE((uint32_t *)malloc(4 * count + 1));
    for (size_t i = 0; i < count + (SLIP && count == 70001); i++)
        words[i] = 0;
    free((void *)words);
    return 0;
}

/* The jump makes the cursor go back, so that it takes two variables to show that this ends. */
int labels(const uint8_t *data, size_t size)
{
    int jumps = 0;
    for (size_t at = 0; at < size && data[at];) {
        if (data[at] < 0xc0)
            at += 1 + data[at];
        else if (at + 1 < size + (SLIP && jumps == 2) && ++jumps < 9)
            at = data[at + 1];
        else
            break;
    }
    return jumps;
}

/* The index is a term in the search and a constant under pruning, and lands in a neighbour. */
int counted_index(const uint8_t *data, size_t size)
{
    char before[64], marks[48], after[64];
    unsigned count = 0;
    KEEP(after);
    KEEP(marks);
    KEEP(before);
    for (size_t i = 0; i < size && data[i] != '\n'; i++)
        count += data[i] == 'x' && count < 47;
    marks[count + 3 * SLIP] = 1;
    KEEP(after);
    KEEP(marks);
    KEEP(before);
    return 0;
}

/* No fault, but a zero byte is read for ever. */
int stuck(const uint8_t *data, size_t size)
{
    for (volatile size_t at = 0; at < size;)
        if (data[at])
            at++;
    return 0;
}

int fault_between_deep_paths(const uint8_t *data, size_t size)
{
    int spaces = 0;
    if (data[0] < 100 || data[1] * 251 + data[2] != 40123 || data[0] > 100)
        for (size_t i = 3; i < size && data[i] != '\n'; i++)
            spaces += HIDE(data[i]) == ' ' ? HIDE(1) : 0;
    else
        abort();
    return spaces;
}
