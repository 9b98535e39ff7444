/* Compiled code for native.cpp to call, built so that the engine can run it. */
#ifndef TESTS_CPP_SUBJECTS_H
#define TESTS_CPP_SUBJECTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum shade { DARK, LIGHT };
struct pair {
    int first, second;
};

long weigh(signed char a, unsigned short b, bool c, long d);
bool is_negative(short x);
enum shade opposite(enum shade shade);
const char *find_comma(const char *text, size_t size);
void point_at_second(struct pair *pair, int **to);
void leave(void);

int read_sensor(int *channel);
int read_nothing(int *channel);
int divide_by_reading(int channel);

uint32_t twice_by_adding(uint32_t x);
uint32_t twice_by_shifting(uint32_t x);
uint32_t half(uint32_t x);
bool is_small(uint32_t x);
int8_t mask(int8_t x, bool flip);

void any_byte_divides(void *dividend);

#endif
