/* The code that trials execute, both in the engine and really. Most of these take the function
 * under test first, and do what a single call cannot show. */
#ifndef TESTS_NATIVE_LIBC_SUBJECTS_H
#define TESTS_NATIVE_LIBC_SUBJECTS_H

#include <stddef.h>
#include <stdint.h>

typedef uint64_t word;
typedef void subject_code(void);
typedef word any_function(word first, ...);

enum { JOB_ARGUMENTS = 10 };

typedef struct {
    subject_code *code;
    word arguments[JOB_ARGUMENTS];
    word result, error;
} job;

extern int calls_made;

void run_job(job *j);
void stub(void);

/* ---- The allocator ---- */

word touch_block(any_function *allocate, word first, word second, word index);
word read_block(any_function *allocate, word first, word second, word index);
word misalignment(any_function *allocate, word first, word second, word alignment);
word is_null(any_function *allocate, word first, word second, word third);
word release_then_read(any_function *release, any_function *make, word second, word times,
                       word reads);
word resize(any_function *reallocate, word first, word second, word reads_old);
word allocate_through_slot(any_function *allocate, word alignment, word size);
word copy_of_result(any_function *function, char *copy, word first, word second);
word copy_of_block(any_function *duplicate, char *copy, word first, word second);

/* ---- Strings and numbers ---- */

word split_all(any_function *next_token, char *text, const char *delimiters);
word separate_all(any_function *separate, char *text, const char *delimiters);
word on_stack_array(any_function *function, word second);
word in_c_locale(any_function *compare, word first, word second, word limit);
word through_tables(any_function *unused, int character);
word sign_of_result(any_function *function, word first, word second, word third);
word is_zero_int(any_function *function, word first, word second, word third);
word bits_of_double(double (*function)(word, word), word first, word second);

/* `how` is twice the rounding mode, plus one for an integer result. `pair` numbers two floats. */
enum { TELLING_FLOATS = 12 };
word on_floats(subject_code *function, word how, uint8_t pair, word first, word second);
word on_doubles(subject_code *function, word how, uint8_t pair, word first, word second);
word on_long_doubles(subject_code *function, word how, uint8_t pair, word first, word second);
word flushing(double (*function)(double), word bits);
word exceptions_of(double (*function)(word, word), word first, word second);
word through_import(any_function *unused, long x);
word rounding_upwards(any_function *function, word first);

/* ---- Printing ---- */

word print_mixed(any_function *print, word listed, word named, word a0, word a1, word a2, word a3,
                 word a4);
word print_allocated(any_function *print, word listed, word named, char *copy, word a1, word a2);
word print_double(any_function *print, char *buffer, const char *format, word bits);

/* ---- Control ---- */

word sort_by_high_half(any_function *sort, word base, word count, word size, word direction);
word sort_many(any_function *sort, word count);
word search_by_high_half(any_function *search, word key, word base, word count);
word jump_back(any_function *set, any_function *jump, word result);
word jump_out_of_sort(any_function *sort, word base);
word jump_to_dead_frame(any_function *jump);
word exit_with_handlers(any_function *leave, any_function *add, word fails);
word exit_with_status_handler(any_function *add, word status);
word signal_self(any_function *send, word signal_number);
word once_twice(any_function *once);
word use_locks(any_function *unused);
word lock_twice(any_function *lock);

/* ---- The outside world ---- */

word differs_next_time(any_function *function);
word goes_back(any_function *function);
word clock_goes_back(any_function *read_clock, word id);
word list_addresses(any_function *look_up, word host, word port, word family, word flags,
                    word kind);
word fraction_of_second(any_function *read_clock, word takes_id);
word last_byte_filled(any_function *fill, uint8_t *buffer, word size);
word draw_after_seed(subject_code *draw, any_function *seed, word number_for_seed, word is_double);
word fail_on_draw(any_function *draw, any_function *seed);
word set_then_get(any_function *get);
word decimal_point(any_function *get);

/* ---- Functions to allow ---- */

int count_calls(void);
int process_number(void);
long add_numbers(long a, long b);
double scale(signed char factor, float x);
const char *reverse_into(const char *text, char *buffer, size_t size);
word call_scale(double (*function)(signed char, float));
word check_reverse(const char *(*function)(const char *, char *, size_t));
word branch_after_call(any_function *function, word input);

#endif
