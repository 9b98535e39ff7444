#include "subjects.h"

#include <stdlib.h>

#include <symexe/property.h>

long weigh(signed char a, unsigned short b, bool c, long d) { return a + 2L * b + 4L * c + d; }
bool is_negative(short x) { return x < 0; }
enum shade opposite(enum shade shade) { return shade == DARK ? LIGHT : DARK; }

const char *find_comma(const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (text[i] == ',')
            return text + i;
    return NULL;
}

void point_at_second(struct pair *pair, int **to) { *to = &pair->second; }
void leave(void) { exit(0); }

int read_sensor(int *channel) { return *channel * *channel + 1; }
int read_nothing(int *channel) { return *channel & 0; }
int divide_by_reading(int channel) { return 100 / read_sensor(&channel); }

uint32_t twice_by_adding(uint32_t x) { return x + x; }
uint32_t twice_by_shifting(uint32_t x) { return x << 1; }
uint32_t half(uint32_t x) { return x >> 1; }
bool is_small(uint32_t x) { return x < 1000; }
int8_t mask(int8_t x, bool flip) { return (int8_t)(flip ? ~x : x); }

void any_byte_divides(void *dividend) { *(int *)dividend /= sx_any_u8("divisor"); }
