#include "subjects.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

uint64_t needle;

uint64_t identity(uint64_t x) { return x; }
uint64_t zero(void) { return 0; }
uint64_t low_half(uint64_t x) { return (uint32_t)x; }
uint64_t magnitude(int64_t x) { return x < 0 ? -(uint64_t)x : (uint64_t)x; }
int32_t from_i8(int8_t x) { return x; }
int32_t from_u8(uint8_t x) { return x; }
int32_t from_i16(int16_t x) { return x; }
int32_t from_u16(uint16_t x) { return x; }
bool is_nonzero(uint8_t x) { return x != 0; }
uint64_t is_needle(uint64_t x) { return x == needle; }

#define NINE                                                                                       \
    int32_t a, int32_t b, int32_t c, int32_t d, int32_t e, int32_t f, int32_t g, int32_t h,        \
        const uint8_t *i

int32_t sum_forwards(NINE) { return a + b + c + d + e + f + g - h + *i; }

int32_t sum_backwards(NINE)
{
    volatile int32_t sum = *i - h + g;
    return sum + f + e + d + c + b + a;
}

int32_t sum_with_slip(NINE)
{
    return sum_forwards(a, b, c, d, e, f, g, h, i) + (g == -3 && h == 9);
}

void copy_by_loop(uint8_t *out, const uint8_t *in, size_t size)
{
    for (size_t i = 0; i < size; i++)
        out[i] = in[i];
}

void copy_by_libc(uint8_t *out, const uint8_t *in, size_t size) { memcpy(out, in, size); }
void copy_one_less(uint8_t *out, const uint8_t *in, size_t size)
{
    memcpy(out, in, size - (size == 5));
}
void copy_one_more(uint8_t *out, const uint8_t *in, size_t size)
{
    copy_by_loop(out, in, size + (size == 5));
}
void leave_alone(void) {}
void clear_byte(uint8_t *byte) { *byte = 0; }
void add_one(uint8_t *byte) { ++*byte; }
void take_one(uint8_t *byte) { --*byte; }
void change_byte_20(uint8_t *bytes) { bytes[20] ^= 0xab; }
void release(void *block) { free(block); }

size_t length_by_loop(const char *text)
{
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}

size_t length_up_to_3(const char *text) { return strnlen(text, 3); }
size_t second_character(const char *text) { return (size_t)text[1]; }

char *find_by_loop(const char *text, int wanted)
{
    for (; *text != (char)wanted; text++)
        if (!*text)
            return NULL;
    return (char *)text;
}

char *find_last(const char *text, int wanted) { return strrchr(text, wanted); }

char *insert_text(char *into, const char *text, size_t size)
{
    for (; size > 0 && *text; size--)
        *into++ = *text++;
    return into;
}

char *insert_by_libc(char *into, const char *text, size_t size)
{
    size = strnlen(text, size);
    return (char *)memcpy(into, text, size) + size;
}

const char *first_greeting(void) { return "hello"; }
const char *second_greeting(void) { return "good day"; }
void *new_block(void) { return malloc(1); }
void *dangling(void) { return __builtin_frame_address(0); }

uint32_t quotient(uint32_t a, uint32_t b) { return a / b; }
uint32_t guarded_quotient(uint32_t a, uint32_t b) { return b ? a / b : 0; }

bool has_divisor(uint32_t a, uint32_t b)
{
    (void)a;
    return b != 0;
}

bool starts_with_zero_and_spoils(uint8_t *byte) { return (*byte)++ == 0; }
bool counts_and_accepts(void) { return ++call_count > 0; }

uint32_t call_count;
uint32_t *host_block;

uint32_t count_call(void) { return call_count++; }
uint32_t count_in_host_block(void) { return (*host_block)++; }

uint32_t count_in_kept_block(void)
{
    static uint32_t *volatile kept;
    if (!kept)
        kept = calloc(1, sizeof *kept);
    return (*kept)++;
}

uint32_t lose_block(void) { return !malloc(1); } /* NOLINT(clang-analyzer-unix.Malloc) */

uint32_t continue_tokens(void)
{
    static char text[] = "a b";
    static bool started;
    const char *token = strtok(started ? NULL : text, " ");
    started = true;
    return (uint32_t)token[0];
}

uint32_t print_and_return(void) { return puts("done") < 0; }

uint32_t exit_on_7(uint8_t x)
{
    if (x == 7)
        exit(0);
    return 0;
}

__asm__(".text\n"
        ".globl unwritten_local, unwritten_register\n"
        "unwritten_local: mov -16(%rsp), %eax; ret\n"
        "unwritten_register: mov %r11d, %eax; ret\n");

uint32_t unwritten_block(void)
{
    uint32_t *volatile block = malloc(sizeof *block);
    uint32_t contents = *block; /* NOLINT(clang-analyzer-core.uninitialized.Assign) */
    free(block);
    return contents;
}

uint64_t read_clock(void) { return (uint64_t)time(NULL); }

uint16_t widen_with_key(uint8_t x, uint8_t key) { return (uint16_t)((x + key) << 4); }
uint8_t narrow_with_key(uint16_t x, uint8_t key) { return (uint8_t)((x >> 4) - key); }
uint8_t narrow_without_key(uint16_t x) { return (uint8_t)(x >> 4); }

void to_hex(char *out, const uint8_t *in, size_t size)
{
    for (size_t i = 0; i < 2 * size; i++)
        out[i] = "0123456789abcdef"[in[i / 2] >> (i % 2 ? 0 : 4) & 15];
}

static int digit_value(char digit, char last_decimal)
{
    return digit <= last_decimal ? digit - '0' : digit - 'a' + 10;
}

static void read_hex(uint8_t *out, const char *in, size_t size, char last_decimal)
{
    for (size_t i = 0; i < size; i++)
        out[i] =
            (uint8_t)(digit_value(in[2 * i], '9') * 16 + digit_value(in[2 * i + 1], last_decimal));
}

void from_hex(uint8_t *out, const char *in, size_t size) { read_hex(out, in, size, '9'); }
void from_hex_with_slip(uint8_t *out, const char *in, size_t size) { read_hex(out, in, size, '8'); }

size_t escape(uint8_t *out, const uint8_t *in, size_t size)
{
    size_t written = 0;
    for (size_t i = 0; i < size; i++) {
        if (in[i] == '\\')
            out[written++] = '\\';
        out[written++] = in[i];
    }
    return written;
}

size_t unescape(uint8_t *out, const uint8_t *in, size_t size)
{
    size_t written = 0;
    for (size_t i = 0; i < size; i++) {
        i += in[i] == '\\';
        out[written++] = in[i];
    }
    return written;
}

size_t copy_and_count(uint8_t *out, const uint8_t *in, size_t size)
{
    memcpy(out, in, size);
    return size;
}

size_t overstate(uint8_t *out, const uint8_t *in, size_t size)
{
    return copy_and_count(out, in, size) + (size == 2 ? 100 : 0);
}

size_t copy_within(uint8_t *out, size_t capacity, const uint8_t *in, size_t size)
{
    return copy_and_count(out, in, size < capacity ? size : capacity);
}

void quote(char *out, const char *text)
{
    out[0] = '>';
    memcpy(out + 1, text, strlen(text) + 1);
}

void unquote(char *out, const char *text) { memcpy(out, text + 1, strlen(text + 1) + 1); }

static uint8_t stashed;

void stash(uint8_t *out, const uint8_t *in)
{
    stashed = *in;
    *out = 0;
}

void unstash(uint8_t *out) { *out = stashed; }

program_step programs[2][STEP_COUNT];

static uint16_t run_program(const program_step *steps, uint16_t x)
{
    /* Volatile, so that the conditions stay branches. */
    volatile uint16_t a = x, b = (uint16_t)(x << 8 | x >> 8);
    for (const program_step *s = steps; s < steps + STEP_COUNT; s++) {
        uint16_t k = s->operand;
        switch (s->kind) {
        case 0:
            a = a + k;
            break;
        case 1:
            a = a ^ b;
            break;
        case 2:
            a = a & k;
            break;
        case 3:
            a = a | k;
            break;
        case 4:
            a = (uint16_t)(a * (k & 15));
            break;
        case 5:
            a = a >> (k & 7);
            break;
        case 6:
            b = b - a;
            break;
        case 7:
            b = (uint16_t)((int16_t)a >> (k & 15));
            break;
        case 8:
            a = a % ((k & 63) + 1);
            break;
        case 9:
            if (a < k)
                a = b;
            break;
        case 10:
            if (a == k)
                a = a + 1;
            break;
        default:
            if (b >> (k & 15) & 1)
                a = (uint16_t)(a << 1);
            break;
        }
    }
    return a;
}

uint16_t run_first_program(uint16_t x) { return run_program(programs[0], x); }
uint16_t run_second_program(uint16_t x) { return run_program(programs[1], x); }

float plus_zero(float x) { return x + 0.0F; }
float same_float(float x) { return x; }
float by_tenth(float x) { return x * 0.1F; }
float by_ten(float x) { return x / 10; }
double widened(float x) { return x; }
float narrowed(double x) { return (float)x; }
double from_count(uint32_t n) { return n; }
uint32_t to_count(double x) { return (uint32_t)x; }
double weighted(uint8_t n, double x, uint8_t m, float y) { return n * x - m * (double)y; }
double weighted_backwards(uint8_t n, double x, uint8_t m, float y)
{
    return -(y * (double)m) + x * n;
}
void add_zeros(float pair[2]) { pair[0] += 0.0F, pair[1] += 0.0F; }
void negate_second(float pair[2]) { pair[1] = -pair[1]; }
