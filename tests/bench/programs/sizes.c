/* Jobs of one path whose cost should follow their size: see sizes.py. */
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#ifndef BLOCKS
#define BLOCKS 1
#endif

typedef struct node {
    struct node *next;
    uint64_t value;
} node;

/* All the blocks are live at once, and each holds a pointer and a symbolic value. */
int blocks(const uint8_t *data, size_t size)
{
    node *list = NULL;
    for (size_t i = 0; i < BLOCKS; i++) {
        node *first = malloc(sizeof *first);
        *first = (node){list, data[i % size]};
        list = first;
    }
    int count = 0;
    for (node *next; list; list = next, count++) {
        next = list->next;
        free(list);
    }
    return count;
}

int sum(const uint8_t *data, size_t size)
{
    unsigned total = 0;
    for (size_t i = 0; i < size; i++)
        total += data[i];
    return (int)total;
}

int count(const uint8_t *data, size_t size)
{
    unsigned counts[256] = {0};
    for (size_t i = 0; i < size; i++)
        counts[data[i]]++;
    return (int)counts['a'];
}
