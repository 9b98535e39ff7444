/* A stable merge sort that compares the same pairs as glibc's, in the same order. glibc's own asks
 * the kernel for the size of memory. */
#include <stdlib.h>
#include <string.h>

#include "native/libc/replacements/replacements.h"

typedef struct {
    size_t size;
    element_order *order;
    void *context;
    char *spare; /* as large as the array, or NULL */
} sorter;

static void merge_through_spare(const sorter *s, char *start, char *middle, const char *end)
{
    char *left = start, *right = middle, *out = s->spare;
    for (; left != middle && right != end; out += s->size) {
        if (s->order(left, right, s->context) <= 0) {
            memcpy(out, left, s->size);
            left += s->size;
        } else {
            memcpy(out, right, s->size);
            right += s->size;
        }
    }
    size_t merged = (size_t)(out - s->spare);
    memmove(start + merged, left, (size_t)(middle - left));
    memcpy(start, s->spare, merged);
}

static void merge_in_place(const sorter *s, char *left, char *right, const char *end)
{
    for (; left != right && right != end; left += s->size) {
        if (s->order(left, right, s->context) <= 0)
            continue;
        for (size_t i = 0; i < s->size; i++, right++) {
            char moved = *right;
            memmove(left + i + 1, left + i, (size_t)(right - left) - i);
            left[i] = moved;
        }
    }
}

static void sort(const sorter *s, char *start, size_t count)
{
    if (count < 2)
        return;
    char *middle = start + count / 2 * s->size, *end = start + count * s->size;
    sort(s, start, count / 2);
    sort(s, middle, count - count / 2);
    if (s->spare)
        merge_through_spare(s, start, middle, end);
    else
        merge_in_place(s, start, middle, end);
}

void replacement_qsort_r(void *base, size_t count, size_t size, element_order *order, void *context)
{
    char small[1024];
    char *large = count * size > sizeof small ? malloc(count * size) : NULL;
    sorter s = {size, order, context, count * size > sizeof small ? large : small};
    sort(&s, base, count);
    free(large);
}
