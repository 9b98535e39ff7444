#include "routines.h"

#define CRC_POLYNOMIAL 0xedb88320U

/* The third byte's mask lacks a bit. */
uint32_t from_network_with_slip(uint32_t word)
{
    return word << 24 | (word & 0xff00) << 8 | (word & 0x7f0000) >> 8 | word >> 24;
}

/* With `volatile`, a compiler must keep the branch: 2^32 paths, unless states are merged. */
uint32_t popcount_by_branches(uint32_t word)
{
    volatile uint32_t count = 0;
    for (int bit = 0; bit < 32; bit++)
        if (word >> bit & 1)
            count = count + 1;
    return count;
}

uint32_t popcount_by_tricks(uint32_t word)
{
    word -= word >> 1 & 0x55555555;
    word = (word & 0x33333333) + (word >> 2 & 0x33333333);
    word = (word + (word >> 4)) & 0x0f0f0f0f;
    word += word >> 8;
    return (word + (word >> 16)) & 0x3f;
}

/* Five bits hold every count but one. */
uint32_t popcount_with_slip(uint32_t word) { return popcount_by_tricks(word) & 0x1f; }

static uint32_t crc_table[256], mistyped_crc_table[256];

uint32_t crc_step_by_bits(uint32_t crc, uint8_t byte)
{
    crc ^= byte;
    for (int bit = 0; bit < 8; bit++)
        crc = crc & 1 ? crc >> 1 ^ CRC_POLYNOMIAL : crc >> 1;
    return crc;
}

/* A CRC is linear, so each entry follows from those for single bits. */
void make_crc_tables(void)
{
    uint32_t remainder = CRC_POLYNOMIAL;
    for (unsigned bit = 128; bit > 0; bit /= 2) {
        for (unsigned at = 0; at < 256; at += 2 * bit)
            mistyped_crc_table[at + bit] = crc_table[at + bit] = crc_table[at] ^ remainder;
        remainder = remainder >> 1 ^ (-(remainder & 1) & CRC_POLYNOMIAL);
    }
    mistyped_crc_table[173] ^= 0x400;
}

uint32_t crc_step_by_table(uint32_t crc, uint8_t byte)
{
    return crc >> 8 ^ crc_table[(crc ^ byte) & 0xff];
}

uint32_t crc_step_with_slip(uint32_t crc, uint8_t byte)
{
    return crc >> 8 ^ mistyped_crc_table[(crc ^ byte) & 0xff];
}
