#include "subjects.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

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
    for (volatile uint64_t turns = 0;; turns++) /* a state that repeated would be noticed */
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

static uint32_t crc_table[256];

void make_crc_table(void)
{
    for (uint32_t i = 0; i < 256; i++) {
        crc_table[i] = i;
        for (int bit = 0; bit < 8; bit++)
            crc_table[i] = crc_table[i] >> 1 ^ (crc_table[i] & 1 ? 0x82f63b78 : 0);
    }
}

uint32_t crc_of(const uint8_t *data, size_t size)
{
    uint32_t crc = UINT32_MAX;
    while (size--)
        crc = crc >> 8 ^ crc_table[(uint8_t)crc ^ *data++];
    return ~crc;
}

static int is_gate(const uint8_t *data, size_t size)
{
    ONE_IF(size >= 4 && memcmp(data, "GATE", 4) == 0);
}

int checks_crc(const uint8_t *data, size_t size)
{
    if (size < 100 || word_at(data) != crc_of(data + 4, size - 4))
        return 0;
    return is_gate(data + 50, 4);
}

int walks_records(const uint8_t *data, size_t size)
{
    size_t at = 0;
    while (at < size && data[at] < 8)
        at += 1 + data[at];
    return at < size && is_gate(data + at, size - at);
}

int decodes_prefixes(const uint8_t *data, size_t size)
{
    static const uint8_t lengths[16] = {1, 2, 1, 3, 1, 2, 1, 4, 1, 2, 1, 3, 1, 2, 1, 4};
    if (size < 104)
        return 0;
    for (size_t bit = 0; bit < (size_t)98 * 8;)
        bit += lengths[(data[bit / 8] | data[bit / 8 + 1] << 8) >> bit % 8 & 15];
    return is_gate(data + 100, 4);
}

int salts_a_hash(const uint8_t *data, size_t size)
{
    uint8_t buckets[61] = {0};
    unsigned hash = (unsigned)time(NULL) * (unsigned)getpid();
    for (size_t i = 0; i < size; i++)
        buckets[(hash = hash * 33 + data[i]) % sizeof buckets]++;
    return is_gate(data, size);
}

/* The result is the keyword's number, if the rest of the text is as it should be. */
int knows_keywords(const uint8_t *data, size_t size)
{
    static const char *const keywords[] = {"if", "while", "otherwise"};
    char word[16] = "";
    size_t length = 0;
    for (; length < size && length < sizeof word - 1 && data[length] != ' '; length++)
        word[length] = (char)data[length];
    for (int i = 0; i < 3; i++)
        if (strcmp(word, keywords[i]) == 0)
            return size == length + 5 && memcmp(data + length, " done", 5) == 0 ? i + 1 : 0;
    return 0;
}

int validates_first(const uint8_t *data, size_t size)
{
    volatile int controls = 0;
    if (size < 4)
        return 0;
    if (word_at(data) < 0x20000000)
        controls++;
    ONE_IF(word_at(data) == 0x09090909);
}

int classifies(const uint8_t *data, size_t size) { ONE_IF(size && ispunct(data[0])); }

int has_two_gates(const uint8_t *data, size_t size)
{
    if (size != 2)
        return 0;
    if (data[0] == 'A')
        return 1;
    if (data[1] == 'B')
        return 2;
    return 0;
}

int trusts_its_size(const uint8_t *data, size_t size) { return size ? data[5] : 0; }

int trusts_an_index(const uint8_t *data, size_t size)
{
    uint8_t *counts = calloc(200, 1);
    if (counts && size >= 2)
        counts[data[0] + data[1] / 128]++;
    free(counts);
    return 0;
}

/* The guard is on a sum of so many bytes that no query heeds it. */
int guards_an_index(const uint8_t *data, size_t size)
{
    static volatile uint8_t counts[200];
    unsigned sum = 0;
    for (size_t i = 0; i < size; i++)
        sum += data[i];
    return size && sum < sizeof counts ? counts[data[0]] : 0;
}

int makes_a_system_call(const uint8_t *data, size_t size)
{
    if (size && data[0] == 'Q')
        return 1;
    return fork() == 0;
}

static int busy_work(const uint8_t *data, size_t size)
{
    int marks = 0;
    for (size_t i = 0; i < size; i++)
        if (data[i] == '!')
            marks++;
    return marks;
}

/* The bytes are a depth and a width, whose product must be the number of bytes that follow. */
int checks_its_geometry(const uint8_t *data, size_t size)
{
    volatile int is_deep = 0;
    if (size != 2 + GEOMETRY_BYTES)
        return 0;
    if (data[0] == 4)
        is_deep = 1;
    if (data[0] * data[1] != GEOMETRY_BYTES)
        return 0;
    return busy_work(data + 2, GEOMETRY_BYTES) < 0 ? 0 : 1 + is_deep;
}

int has_a_tag_and_a_body(const uint8_t *data, size_t size)
{
    volatile int result = 0;
    if (size < 2)
        return 0;
    if (data[0] == 'O')
        result = 1;
    if (result && data[1] == 'K')
        result = 2;
    return busy_work(data + 2, size - 2) < 0 ? 0 : result;
}
