#include "subjects.h"

#include <time.h>

#define ONE_IF(condition)                                                                          \
    if (condition)                                                                                 \
        return 1;                                                                                  \
    return 0

static uint32_t word_at(const uint8_t *data)
{
    return data[0] | data[1] << 8 | data[2] << 16 | (uint32_t)data[3] << 24;
}

int has_magic(const uint8_t *data, size_t size)
{
    ONE_IF(size >= 8 && word_at(data + 4) == 0xc0de0042);
}

int lies_on_a_circle(const uint8_t *data, size_t size)
{
    double point[2] = {0};
    if (size >= sizeof point)
        __builtin_memcpy(point, data, sizeof point);
    ONE_IF(point[0] > 1 && point[1] > 1 && point[0] * point[0] + point[1] * point[1] == 1234.5);
}

int is_long(const uint8_t *data, size_t size)
{
    (void)data;
    ONE_IF(size >= 5000);
}

int is_short(const uint8_t *data, size_t size)
{
    (void)data;
    ONE_IF(size < 10);
}

int shares_a_gate(const uint8_t *data, size_t size)
{
    if (size < 2)
        return 0;
    int extra = 1000;
    if (data[0] == 0)
        extra = 0;
    ONE_IF(data[0] + data[1] + extra == 1300);
}

int counts_marks(const uint8_t *data, size_t size)
{
    int count = 0;
    for (size_t i = 0; i < size; i++)
        if (data[i] == '!')
            count++;
    return count;
}

int matches_phrase(const uint8_t *data, size_t size)
{
    int length = 0;
    while (size >= PHRASE_BYTES && length < PHRASE_BYTES && data[length] == 'A' + length)
        length++;
    return length;
}

int switches(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    switch (data[0]) {
    case 10:
        return 1;
    case 11:
        return 2;
    case 12:
        return 3;
    case 13:
        return 4;
    case 14:
        return 5;
    case 15:
        return 6;
    case 16:
        return 7;
    case 17:
        return SWITCH_CASES;
    default:
        return 0;
    }
}

int follows_offset(const uint8_t *data, size_t size)
{
    ONE_IF(size > 256 && data[data[0] + 1] == 'X');
}

int has_checksum(const uint8_t *data, size_t size)
{
    enum { BODY = 60 };
    uint32_t sum = 1;
    if (size < BODY + 4)
        return 0;
    for (int i = 0; i < BODY; i++)
        sum = (sum * 31 + data[i]) % 1000003;
    if (sum != word_at(data + BODY))
        return 0;
    if (data[5] == 'T')
        return 2;
    return 1;
}

int has_remainder(const uint8_t *data, size_t size)
{
    uint32_t number = 0;
    for (size_t i = 0; i < 6; i++) {
        if (i >= size || data[i] < '0' || data[i] > '9')
            return 0;
        number = number * 10 + (data[i] - '0');
    }
    ONE_IF(number % 1009 == 77);
}

int divides(const uint8_t *data, size_t size) { return size ? 100 / (data[0] - 7) : 0; }

int reads_the_clock(const uint8_t *data, size_t size)
{
    if (time(NULL) == 12345)
        return 2;
    ONE_IF(size && data[0] == 'T');
}

int never_returns(const uint8_t *data, size_t size)
{
    if (size && data[0] == 'Q')
        return 1;
    for (;;)
        ;
}

int needs_a_preimage(const uint8_t *data, size_t size)
{
    if (size < 17)
        return 0;
    uint64_t hash = 0;
    for (int i = 0; i < 64; i++) {
        hash = (hash + data[i % 16]) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 29;
    }
    if (hash == 0x1234567812345678)
        return 2;
    ONE_IF(data[16] == 'Z');
}
