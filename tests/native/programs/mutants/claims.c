/* True claims about loops with too many paths to walk. Their bounds are tight, so that a small
 * change makes them false, and mostly in a late round. */
#include "claims.h"

CLAIM(wide_characters, 200, "a\x7f\x80\xbf\xc2\xdf\xe0\xef\xf0")
{
    size_t at = 0;
    while (at < size) {
        uint8_t first = data[at];
        size_t length = first < 0x80 ? 1 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
        if (length > size - at)
            return 0;
        for (size_t i = 1; i < length; i++)
            if (data[at + i] >> 6 != 2)
                return 0;
        at += length;
    }
    EXPECT(at == size);
    return 0;
}

CLAIM(tagged_records, 120, "\x00\x01\x02\x07\x0f\x10\x11")
{
    volatile uint8_t *label = BLOCK(uint8_t, 16);
    size_t at = 0;
    while (at + 2 <= size) {
        size_t kind = data[at], length = data[at + 1];
        at += 2;
        if (length > size - at)
            break;
        if (kind == 7 && length > 0 && length < 16) {
            label[length - 1] = data[at + length - 1];
            label[length] = 0;
        }
        at += length;
    }
    EXPECT(at <= size);
    RELEASE(label);
    return 0;
}

CLAIM(unescaped_frame, 100, "a\\n")
{
    volatile uint8_t *frame = BLOCK(uint8_t, 70);
    size_t used = 0;
    for (size_t at = 0; at < size && used < 70; at++) {
        uint8_t byte = data[at];
        if (byte == '\\') {
            if (at + 1 == size)
                break;
            at++;
            byte = data[at] ^ 32;
        }
        frame[used++] = byte;
    }
    EXPECT(used <= 70 && used >= 50);
    RELEASE(frame);
    return 0;
}

CLAIM(quoted_fields, 100, "a,\"")
{
    volatile uint8_t *ends = BLOCK(uint8_t, 12);
    unsigned count = 0, is_quoted = 0;
    for (size_t at = 0; at < size; at++) {
        if (data[at] == '"')
            is_quoted = 1 - is_quoted;
        else if (data[at] == ',' && is_quoted == 0 && count < 12)
            ends[count++] = (uint8_t)at;
    }
    EXPECT(is_quoted <= 1);
    int last = count > 0 ? ends[count - 1] : 0;
    RELEASE(ends);
    return last;
}

CLAIM(ring_of_four, 60, "+-")
{
    volatile uint8_t *ring = BLOCK(uint8_t, 4);
    unsigned first = 0, next = 0, length = 0;
    for (size_t at = 0; at < size; at++) {
        if (data[at] == '+' && length < 4) {
            ring[next] = 1;
            next = next == 3 ? 0 : next + 1;
            length++;
        } else if (data[at] == '-' && length > 0) {
            ring[first] = 0;
            first = first >= 3 ? 0 : first + 1;
            length--;
        }
        EXPECT(length <= 4 && (first + length) % 4 == next);
    }
    RELEASE(ring);
    return 0;
}

CLAIM(nested_brackets, 100, "()a")
{
    volatile uint8_t *opened = BLOCK(uint8_t, 30);
    int depth = 0, last = 0;
    for (size_t left = size; left > 0; left--) {
        uint8_t byte = data[size - left];
        if (byte == '(' && depth < 30)
            opened[depth++] = byte;
        else if (byte == ')' && depth >= 1)
            last = opened[--depth];
    }
    RELEASE(opened);
    return last;
}

CLAIM(expanded_runs, 80, "\x00\x01\x02\x03")
{
    volatile uint8_t *start = BLOCK(uint8_t, 90), *to = start, *end = start + 90;
    for (size_t at = 0; at + 1 < size; at += 2) {
        int count = data[at] % 4;
        if (to + count > end)
            break;
        while (count-- > 0)
            *to++ = data[at + 1];
    }
    RELEASE(start);
    return 0;
}

CLAIM(hexadecimal_digits, 40, "\x00\x09\x0a\x0f\x9a\xf0\xff")
{
    for (size_t i = 0; i < 2 * size; i++) {
        volatile int nibble = i % 2 == 0 ? data[i / 2] >> 4 : data[i / 2] & 15, digit, back;
        if (nibble < 10)
            digit = 48 + nibble;
        else
            digit = 87 + nibble;
        if (digit <= 57)
            back = digit - 48;
        else
            back = digit >= 97 && digit <= 102 ? digit - 87 : 16;
        EXPECT(back == nibble);
    }
    return 0;
}

CLAIM(block_of_any_length, 2, "\x00\x01\x7f\xff")
{
    size_t length = data[0] + 256 * data[size - 1];
    volatile uint8_t *block = BLOCK(uint8_t, length + 1);
    for (size_t i = 0; i < length; i++)
        block[i + 1] = block[i];
    for (size_t i = length; i > 0; i--)
        block[i - 1] = block[i];
    RELEASE(block);
    return 0;
}

CLAIM(count_down, 2, "\x00\x01\x02\xff")
{
    volatile uint16_t left = (uint16_t)(data[0] + 256 * data[size - 1]);
    while (left >= 2)
        left -= 2;
    EXPECT(left < 2);
    return 0;
}

CLAIM(halving_search, 65, "\x00\x01\x02\xff")
{
    size_t low = 1, high = size;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (data[middle] < data[0])
            low = middle + 1;
        else
            high = middle;
    }
    EXPECT(low == high && (low == size || data[low] >= data[0]));
    return 0;
}
