#include "native/image/gnu.h"

#include "subjects.h"

#include <ctype.h>
#include <errno.h>
#include <locale.h>
#include <malloc.h>
#include <math.h>
#include <netdb.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static void expect(int holds)
{
    if (!holds)
        abort();
}

static word digest(word hash, word next) { return hash * 1009 + next; }

void run_job(job *j)
{
    const word *a = j->arguments;
    errno = EDOM;
    j->result =
        ((any_function *)j->code)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9]);
    j->error = (word)errno;
}

void stub(void) { __builtin_trap(); }

/* ---- The allocator ---- */

word touch_block(any_function *allocate, word first, word second, word index)
{
    volatile char *block = (char *)allocate(first, second);
    block[index] = 1;
    return malloc_usable_size((void *)block);
}

word read_block(any_function *allocate, word first, word second, word index)
{
    return ((volatile uint8_t *)allocate(first, second))[index];
}

word misalignment(any_function *allocate, word first, word second, word alignment)
{
    return allocate(first, second) & (alignment - 1);
}

word is_null(any_function *allocate, word first, word second, word third)
{
    word block = allocate(first, second, third);
    return block == 0;
}

word release_then_read(any_function *release, any_function *make, word second, word times,
                       word reads)
{
    volatile char *block = (char *)make(4, 16);
    while (times-- > 0)
        release((word)block, second, 16);
    return reads ? (word)*block : 0;
}

word resize(any_function *reallocate, word first, word second, word reads_old)
{
    volatile char *old = strdup("abc");
    char *block = (char *)reallocate((word)old, first, second);
    word seen = reads_old ? (word)*old
                : !block  ? 0
                          : digest((word)block[0], first > 1 ? (word)block[1] : 0);
    if (block || first)
        free(block ? block : (char *)old);
    return seen;
}

word allocate_through_slot(any_function *allocate, word alignment, word size)
{
    void *block = NULL;
    word error = (uint32_t)allocate((word)&block, alignment, size);
    expect(error ? !block : ((word)block & (alignment - 1)) == 0);
    free(block);
    return error;
}

word copy_of_result(any_function *function, char *copy, word first, word second)
{
    char *text = (char *)function(first, second);
    memcpy(copy, text, strlen(text) + 1);
    return 0;
}

word copy_of_block(any_function *duplicate, char *copy, word first, word second)
{
    char *text = (char *)duplicate(first, second);
    memcpy(copy, text, strlen(text) + 1);
    free(text);
    return 0;
}

/* ---- Strings and numbers ---- */

word split_all(any_function *next_token, char *text, const char *delimiters)
{
    word hash = 0;
    char *saved;
    for (word token, from = (word)text; (token = next_token(from, delimiters, &saved)); from = 0)
        hash = digest(hash, token - (word)text + 1);
    return hash;
}

word separate_all(any_function *separate, char *text, const char *delimiters)
{
    word hash = 0;
    char *rest = text;
    for (word token; (token = separate((word)&rest, delimiters));)
        hash = digest(hash, token - (word)text + 1);
    return hash;
}

word on_stack_array(any_function *function, word second)
{
    char before[8] = {0}, array[4] = {'1', '2', '3', '4'}, after[8] = {0};
    __asm__ volatile("" : : "r"(before), "r"(after) : "memory");
    return function((word)array, second, 10) + 1;
}

word in_c_locale(any_function *compare, word first, word second, word limit)
{
    locale_t locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return limit ? compare(first, second, limit - 1, locale) : compare(first, second, locale);
}

word through_tables(any_function *unused, int character)
{
    (void)unused;
    return (word)(*__ctype_b_loc())[character] << 32 |
           (word)(uint16_t)(*__ctype_tolower_loc())[character] << 16 |
           (uint16_t)(*__ctype_toupper_loc())[character];
}

/* The size of a wide comparison's result differs from one run of glibc to the next. */
word sign_of_result(any_function *function, word first, word second, word third)
{
    int result = (int)function(first, second, third);
    return (word)((result > 0) - (result < 0));
}

word is_zero_int(any_function *function, word first, word second, word third)
{
    return (int)function(first, second, third) == 0;
}

typedef union {
    word bits;
    double full;
    float single;
} number;

word bits_of_double(double (*function)(word, word), word first, word second)
{
    return (number){.full = function(first, second)}.bits;
}

static const double telling_doubles[TELLING_FLOATS] = {0,
                                                       -0.0,
                                                       0.5,
                                                       -2.5,
                                                       3,
                                                       0x1.fffffffffffffp-2,
                                                       -1e-310,
                                                       1e308,
                                                       0x1p63,
                                                       700.125,
                                                       -__builtin_inf(),
                                                       __builtin_nan("5")};
static const float telling_floats[TELLING_FLOATS] = {0,
                                                     -0.0F,
                                                     -0.5F,
                                                     1.5F,
                                                     -3,
                                                     0x1.fffffep22F,
                                                     1e-40F,
                                                     -3e38F,
                                                     -0x1p63F,
                                                     80.3F,
                                                     __builtin_inff(),
                                                     __builtin_nanf("5")};

/* Returns the mode that it replaces. */
static unsigned set_rounding(unsigned mode)
{
    unsigned old = __builtin_ia32_stmxcsr();
    uint16_t control = 0x37f | mode << 10;
    __builtin_ia32_ldmxcsr((old & ~0x6000U) | mode << 13);
    __asm__ volatile("fldcw %0" : : "m"(control));
    return old >> 13 & 3;
}

/* Gives those of C's five exceptions that were raised, and clears all. */
static word take_exceptions(void)
{
    uint16_t status;
    __asm__ volatile("fnstsw %0; fnclex" : "=m"(status));
    unsigned control = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(control & ~0x3fU);
    return (status | control) & 0x3d;
}

/* The function takes what it needs of three floats and two integers. */
#define ON_FLOATS(name, type, table)                                                               \
    word name(subject_code *function, word how, uint8_t pair, word first, word second)             \
    {                                                                                              \
        type x = (table)[pair % TELLING_FLOATS], y = (table)[pair / TELLING_FLOATS];               \
        union {                                                                                    \
            type real;                                                                             \
            word words[2];                                                                         \
        } result = {.words = {0}};                                                                 \
        unsigned old = set_rounding((unsigned)how / 2);                                            \
        take_exceptions();                                                                         \
        if (how % 2)                                                                               \
            result.words[0] = ((word(*)(type))function)(x);                                        \
        else                                                                                       \
            result.real =                                                                          \
                ((type(*)(type, type, type, word, word))function)(x, y, -3, first, second);        \
        set_rounding(old);                                                                         \
        return digest(result.words[0] + (uint16_t)result.words[1], take_exceptions());             \
    }

ON_FLOATS(on_floats, float, telling_floats)
ON_FLOATS(on_doubles, double, telling_doubles)
ON_FLOATS(on_long_doubles, long double, telling_doubles)

word flushing(double (*function)(double), word bits)
{
    unsigned old = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(old | 0x8040);
    number result = {.full = function((number){bits}.full)};
    __builtin_ia32_ldmxcsr(old);
    return result.bits;
}

word exceptions_of(double (*function)(word, word), word first, word second)
{
    take_exceptions();
    function(first, second);
    return take_exceptions();
}

word through_import(any_function *unused, long x)
{
    (void)unused;
    return (number){.full = cbrt((double)x)}.bits;
}

word rounding_upwards(any_function *function, word first)
{
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x4000);
    return function(first, 0);
}

/* ---- Printing ---- */

static word forward(any_function *function, word named, const word *a, ...)
{
    va_list list;
    va_start(list, a);
    word all[6] = {a[0], a[1], a[2], a[3], a[4]};
    all[named] = (word)list;
    word result = function(all[0], all[1], all[2], all[3], all[4], all[5]);
    va_end(list);
    return result;
}

/* Passes the first `named` arguments as they are, and then, in a va_list if asked, enough others
 * to spill from both kinds of register. */
#define MIXED_ARGUMENTS 1, 2.5, "three", 4L, 5, 6, 7.25L, 8., 9., 10., 11., 12., 13., 14., 15., 'x'

word print_mixed(any_function *print, word listed, word named, word a0, word a1, word a2, word a3,
                 word a4)
{
    word a[5] = {a0, a1, a2, a3, a4};
    if (listed)
        return forward(print, named, a, MIXED_ARGUMENTS);
    switch (named) {
    case 1:
        return print(a0, MIXED_ARGUMENTS);
    case 2:
        return print(a0, a1, MIXED_ARGUMENTS);
    case 3:
        return print(a0, a1, a2, MIXED_ARGUMENTS);
    case 4:
        return print(a0, a1, a2, a3, MIXED_ARGUMENTS);
    default:
        return print(a0, a1, a2, a3, a4, MIXED_ARGUMENTS);
    }
}

word print_allocated(any_function *print, word listed, word named, char *copy, word a1, word a2)
{
    char *text;
    word size = (uint32_t)print_mixed(print, listed, named, (word)&text, a1, a2, 0, 0);
    memcpy(copy, text, size + 1);
    free(text);
    return size;
}

word print_double(any_function *print, char *buffer, const char *format, word bits)
{
    return print((word)buffer, format, (number){bits}.full);
}

/* ---- Control ---- */

static int by_high_half(const void *a, const void *b, void *direction)
{
    return (int)(word)direction * ((*(const uint8_t *)a >> 4) - (*(const uint8_t *)b >> 4));
}

static int ascending(const void *a, const void *b) { return by_high_half(a, b, (void *)1); }

word sort_by_high_half(any_function *sort, word base, word count, word size, word direction)
{
    return direction ? sort(base, count, size, by_high_half, direction)
                     : sort(base, count, size, ascending);
}

word sort_many(any_function *sort, word count)
{
    enum { SIZE = 100 };
    static uint8_t records[16 * SIZE];
    for (word i = 0; i < count; i++)
        memset(records + i * SIZE, (int)(i * 7 % 5 * 16 + i), SIZE);
    sort((word)records, count, SIZE, ascending);
    for (word i = 1; i < count; i++)
        expect(records[i * SIZE - 1] < records[i * SIZE] &&
               records[i * SIZE] == records[i * SIZE + SIZE - 1]);
    return 0;
}

word search_by_high_half(any_function *search, word key, word base, word count)
{
    return search(key, base, count, 1, ascending);
}

static jmp_buf landing;

static __attribute__((noinline)) void jump_from_depth(any_function *jump, word result, word depth)
{
    if (depth > 0)
        jump_from_depth(jump, result, depth - 1);
    else
        jump((word)landing, result);
    __asm__ volatile("");
}

word jump_back(any_function *set, any_function *jump, word result)
{
    volatile int jumped = 0;
    int returned = (int)set((word)landing, 0);
    if (!jumped++) {
        expect(returned == 0);
        jump_from_depth(jump, result, 3);
    }
    return (word)returned;
}

static int jump_out(const void *a, const void *b)
{
    longjmp(landing, *(const char *)a + *(const char *)b);
}

word jump_out_of_sort(any_function *sort, word base)
{
    int returned = setjmp(landing);
    return returned ? (word)returned : sort(base, 2, 1, jump_out);
}

static __attribute__((noinline)) void set_at_depth(word depth)
{
    if (depth > 0)
        set_at_depth(depth - 1);
    else
        setjmp(landing);
    __asm__ volatile("");
}

word jump_to_dead_frame(any_function *jump)
{
    set_at_depth(8);
    return jump((word)landing, 1);
}

static word handled;

static void first_handler(void) { expect(handled++ == 0); }
static void failing_handler(void) { expect(handled != 1); }
static void status_handler(int status, void *argument)
{
    expect(status == 3 && argument == &handled);
}

word exit_with_handlers(any_function *leave, any_function *add, word fails)
{
    if (fails)
        add((word)failing_handler, 0, 0);
    add((word)first_handler, 0, 0);
    return leave(3);
}

word exit_with_status_handler(any_function *add, word status)
{
    add((word)status_handler, &handled);
    exit((int)status);
}

word signal_self(any_function *send, word signal_number)
{
    return send((word)getpid(), signal_number);
}

static void count_call(void) { handled++; }

word once_twice(any_function *once)
{
    pthread_once_t state = PTHREAD_ONCE_INIT;
    handled = 0;
    for (int i = 0; i < 2; i++)
        expect((int)once((word)&state, count_call) == 0);
    return handled;
}

word use_locks(any_function *unused)
{
    (void)unused;
    pthread_mutex_t plain = PTHREAD_MUTEX_INITIALIZER,
                    recursive = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    pthread_rwlock_t shared = PTHREAD_RWLOCK_INITIALIZER;
    pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    pthread_key_t key = 0;
    expect(!pthread_mutex_lock(&plain) && pthread_mutex_trylock(&plain) == EBUSY);
    expect(!pthread_cond_broadcast(&condition) && !pthread_mutex_unlock(&plain));
    for (int i = 0; i < 4; i++)
        expect(i < 2 ? !pthread_mutex_lock(&recursive) : !pthread_mutex_unlock(&recursive));
    expect(pthread_mutex_unlock(&recursive) == EPERM);
    expect(!pthread_rwlock_rdlock(&shared) && pthread_rwlock_trywrlock(&shared) == EBUSY);
    expect(!pthread_rwlock_unlock(&shared) && !pthread_rwlock_wrlock(&shared));
    expect(!pthread_rwlock_unlock(&shared) && !pthread_key_create(&key, NULL));
    expect(!pthread_setspecific(key, &key) && pthread_getspecific(key) == &key);
    return (word)pthread_key_delete(key);
}

word lock_twice(any_function *lock)
{
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    lock((word)&mutex);
    return lock((word)&mutex);
}

/* ---- The outside world ---- */

word differs_next_time(any_function *function)
{
    word first = function(0);
    return function(0) != first;
}

word goes_back(any_function *function)
{
    word first = function(0);
    return function(0) < first;
}

word clock_goes_back(any_function *read_clock, word id)
{
    struct timespec first, second;
    expect((int)read_clock(id, &first) == 0 && (int)read_clock(id, &second) == 0);
    return second.tv_sec < first.tv_sec ||
           (second.tv_sec == first.tv_sec && second.tv_nsec < first.tv_nsec);
}

/* `kind` picks the type of socket and the protocol. */
word list_addresses(any_function *look_up, word host, word port, word family, word flags, word kind)
{
    struct addrinfo *list, hints = {(int)flags, (int)family, .ai_socktype = (int)kind % 3,
                                    .ai_protocol = kind == 3 ? IPPROTO_UDP : 0};
    word hash = (uint32_t)look_up(host, port, &hints, &list);
    if (hash)
        return hash;
    for (const struct addrinfo *a = list; a; a = a->ai_next) {
        for (size_t i = 0; i < offsetof(struct addrinfo, ai_addrlen) + sizeof(socklen_t); i++)
            hash = digest(hash, ((const uint8_t *)a)[i]);
        for (size_t i = 0; i < a->ai_addrlen; i++)
            hash = digest(hash, ((const uint8_t *)a->ai_addr)[i]);
    }
    freeaddrinfo(list);
    return hash;
}

word fraction_of_second(any_function *read_clock, word takes_id)
{
    struct timespec now;
    struct timezone zone;
    expect((int)(takes_id ? read_clock(CLOCK_REALTIME, &now) : read_clock((word)&now, &zone)) == 0);
    return (word)now.tv_nsec;
}

word last_byte_filled(any_function *fill, uint8_t *buffer, word size)
{
    fill((word)buffer, size, 0);
    return buffer[size - 1];
}

word draw_after_seed(subject_code *draw, any_function *seed, word number_for_seed, word is_double)
{
    word hash = 0;
    seed(number_for_seed);
    for (int i = 0; i < 3; i++)
        hash = digest(hash, is_double ? (number){.full = ((double (*)(void))draw)()}.bits
                                      : ((word(*)(void))draw)());
    return hash;
}

word fail_on_draw(any_function *draw, any_function *seed)
{
    seed((word)time(NULL));
    expect(draw(0) != 12345);
    return 0;
}

word set_then_get(any_function *get)
{
    static char *changed[] = {"SYMEXE_SET_HERE_TOO=no", "SYMEXE_SET_HERE=7", NULL};
    environ = changed;
    return (word) * (char *)get((word) "SYMEXE_SET_HERE");
}

word decimal_point(any_function *get) { return (word)((struct lconv *)get(0))->decimal_point[0]; }

/* ---- Functions to allow ---- */

int calls_made;

int count_calls(void) { return ++calls_made; }
int process_number(void) { return getpid(); }
long add_numbers(long a, long b) { return a + b; }
double scale(signed char factor, float x) { return factor * (double)x; }

const char *reverse_into(const char *text, char *buffer, size_t size)
{
    for (size_t i = 0; i < size; i++)
        buffer[i] = text[size - 1 - i];
    errno = ERANGE;
    return size > 2 ? text + 2 : "short";
}

word call_scale(double (*function)(signed char, float))
{
    return (word)(long)function(-3, 2.5F * 2);
}

word check_reverse(const char *(*function)(const char *, char *, size_t))
{
    char text[] = "abc", buffer[3];
    expect(function(text, buffer, 3) == text + 2 && !memcmp(buffer, "cba", 3) && errno == ERANGE);
    return (word)strcmp(function(text, buffer, 1), "short");
}

word branch_after_call(any_function *function, word input)
{
    word result = function(0);
    if (input == (result & 0xff))
        return function(0) & 0;
    return 0;
}
