/* The C that test_varint.py checks: numbers in groups of seven bits, and signs folded into them. */
#include <stddef.h>
#include <stdint.h>

/* Writes at most five bytes, and returns how many. */
size_t varint_encode(uint32_t number, uint8_t *bytes)
{
    size_t size = 0;
    for (; number >= 0x80; number >>= 7)
        bytes[size++] = (uint8_t)(number | 0x80);
    bytes[size++] = (uint8_t)number;
    return size;
}

uint32_t zigzag(int32_t number) { return (uint32_t)number << 1 ^ (uint32_t)(number >> 31); }

uint32_t zigzag_by_cases(int32_t number)
{
    return number < 0 ? 2 * ~(uint32_t)number + 1 : 2 * (uint32_t)number;
}

int32_t unzigzag(uint32_t code) { return (int32_t)(code >> 1 ^ -(code & 1)); }
