/* The functions that the tests compare. They are built without sanitizers. */
#ifndef TESTS_EQUIVALENCE_SUBJECTS_H
#define TESTS_EQUIVALENCE_SUBJECTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

uint64_t identity(uint64_t x);
uint64_t zero(void);
uint64_t low_half(uint64_t x);
uint64_t magnitude(int64_t x);
int32_t from_i8(int8_t x);
int32_t from_u8(uint8_t x);
int32_t from_i16(int16_t x);
int32_t from_u16(uint16_t x);
bool is_nonzero(uint8_t x);
uint64_t is_needle(uint64_t x);
extern uint64_t needle;

typedef int32_t nine_arguments(int32_t a, int32_t b, int32_t c, int32_t d, int32_t e, int32_t f,
                               int32_t g, int32_t h, const uint8_t *i);
nine_arguments sum_forwards, sum_backwards, sum_with_slip;

void copy_by_loop(uint8_t *out, const uint8_t *in, size_t size);
void copy_by_libc(uint8_t *out, const uint8_t *in, size_t size);
void copy_one_less(uint8_t *out, const uint8_t *in, size_t size);
void copy_one_more(uint8_t *out, const uint8_t *in, size_t size);
void leave_alone(void);
void clear_byte(uint8_t *byte);
void add_one(uint8_t *byte);
void take_one(uint8_t *byte);
void change_byte_20(uint8_t *bytes);
void release(void *block);
size_t length_by_loop(const char *text);
size_t length_up_to_3(const char *text);
size_t second_character(const char *text);
char *find_by_loop(const char *text, int wanted);
char *find_last(const char *text, int wanted);
char *insert_text(char *into, const char *text, size_t size);
char *insert_by_libc(char *into, const char *text, size_t size);
const char *first_greeting(void);
const char *second_greeting(void);
void *new_block(void);
void *dangling(void);

uint32_t quotient(uint32_t a, uint32_t b);
uint32_t guarded_quotient(uint32_t a, uint32_t b);
bool has_divisor(uint32_t a, uint32_t b);
bool starts_with_zero_and_spoils(uint8_t *byte);
bool counts_and_accepts(void);

extern uint32_t call_count;
extern uint32_t *host_block;
uint32_t count_call(void);
uint32_t count_in_host_block(void);
uint32_t count_in_kept_block(void);
uint32_t lose_block(void);
uint32_t continue_tokens(void);
uint32_t print_and_return(void);
uint32_t exit_on_7(uint8_t x);
uint32_t unwritten_local(void);
uint32_t unwritten_block(void);
uint32_t unwritten_register(void);
uint64_t read_clock(void);

uint16_t widen_with_key(uint8_t x, uint8_t key);
uint8_t narrow_with_key(uint16_t x, uint8_t key);
uint8_t narrow_without_key(uint16_t x);
void to_hex(char *out, const uint8_t *in, size_t size);
void from_hex(uint8_t *out, const char *in, size_t size);
void from_hex_with_slip(uint8_t *out, const char *in, size_t size);
size_t escape(uint8_t *out, const uint8_t *in, size_t size);
size_t unescape(uint8_t *out, const uint8_t *in, size_t size);
size_t copy_and_count(uint8_t *out, const uint8_t *in, size_t size);
size_t overstate(uint8_t *out, const uint8_t *in, size_t size);
size_t copy_within(uint8_t *out, size_t capacity, const uint8_t *in, size_t size);
void quote(char *out, const char *text);
void unquote(char *out, const char *text);
void stash(uint8_t *out, const uint8_t *in);
void unstash(uint8_t *out);

/* Programs on two 16-bit registers, which start as the argument and its bytes swapped. */
enum { STEP_COUNT = 6, STEP_KINDS = 12 };
typedef struct {
    uint8_t kind;
    uint16_t operand;
} program_step;

extern program_step programs[2][STEP_COUNT];
uint16_t run_first_program(uint16_t x);
uint16_t run_second_program(uint16_t x);

float plus_zero(float x), same_float(float x), by_tenth(float x), by_ten(float x);
double widened(float x), from_count(uint32_t n);
float narrowed(double x);
void add_zeros(float pair[2]), negate_second(float pair[2]);
uint32_t to_count(double x);
double weighted(uint8_t n, double x, uint8_t m, float y);
double weighted_backwards(uint8_t n, double x, uint8_t m, float y);

#endif
