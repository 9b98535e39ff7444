#undef NDEBUG
#include "subjects.h"

#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

int counter;

int64_t weighted_sum(int8_t a, uint8_t b, int16_t c, uint16_t d, int32_t e, uint32_t f, int64_t g,
                     uint64_t h)
{
    return a + 2L * b + 3L * c + 4L * d + 5L * e + 6L * f + 7 * g + 8 * (int64_t)h;
}

uint8_t *store_at(uint8_t *bytes, size_t index, uint8_t byte)
{
    bytes[index] = byte;
    return bytes + index;
}

int count_up(void) { return ++counter; }
int read_through(const int *pointer) { return *pointer; }

static uint8_t global_array[16];

void *pointer_to(destination where)
{
    uint8_t local[8];
    void *volatile places[] = {global_array, "literal", local, (void *)(uintptr_t)0x12345678};
    return places[where]; /* NOLINT(clang-analyzer-core.StackAddressEscape): it is meant to */
}

uint8_t byte_of_global(size_t index) { return global_array[index]; }

void receive(uint8_t *buffer) { (void)buffer; }

static void receive_and_check(uint8_t *buffer)
{
    assert(buffer[7] == 0);
    receive(buffer);
    assert(buffer[7] <= 1);
}

void receive_on_stack(void *user)
{
    uint8_t buffer[8] = {0};
    (void)user;
    receive_and_check(buffer);
}

void receive_on_heap(void *user)
{
    (void)user;
    receive_and_check(calloc(8, 1));
}

void exit_if(uint8_t wanted)
{
    if (wanted)
        exit(3);
}

uint32_t read_register(uint32_t number, uint8_t *status)
{
    *status = (uint8_t)number;
    return 0;
}

uint32_t any_register(uint32_t number, uint8_t *status)
{
    *status = (uint8_t)number;
    return sx_any_u32("register");
}

void drive_hardware(void *user)
{
    uint8_t status = 0;
    uint32_t reading = read_register(5, &status);
    assert(status == 5);
    *(uint32_t *)user = 1000 / (reading - 0xbeef);
}

void take_sample(void *user)
{
    sample *s = user;
    s->truth = sx_any_bool("truth");
    s->u8 = sx_any_u8("u8");
    s->i8 = sx_any_i8("i8");
    s->u16 = sx_any_u16("u16");
    s->i16 = sx_any_i16("i16");
    s->u32 = sx_any_u32("u32");
    s->i32 = sx_any_i32("i32");
    s->u64 = sx_any_u64("u64");
    s->i64 = sx_any_i64("i64");
    s->size = sx_any_size("size", 10, 20);
    sx_any_bytes(NULL, s->bytes, sizeof s->bytes);
}

void avoid_one_sample(void *user)
{
    const sample *wanted = user;
    sample s;
    take_sample(&s);
    sx_given(s.truth == wanted->truth && s.u8 == wanted->u8 && s.i8 == wanted->i8);
    sx_given(s.u16 == wanted->u16 && s.i16 == wanted->i16 && s.u32 == wanted->u32);
    sx_given(s.i32 == wanted->i32 && s.u64 == wanted->u64 && s.i64 == wanted->i64);
    assert(s.size != wanted->size || s.bytes[2] != wanted->bytes[2]);
}

void stay_in_ranges(void *user)
{
    (void)user;
    size_t most = sx_any_size("most", 3, 9), size = sx_any_size("size", 2, most);
    assert(most <= 9 && size >= 2 && size <= most);
}

void count_odd(void *user)
{
    sx_given(sx_any_u8("n") & 1);
    ++*(int *)user;
}

void assume_false(void *user) { sx_given(user != NULL); }
void call_getpid(void *user) { assert(getpid() != *(int *)user); }

static void print_error(const char *text) { assert(!text); }
void use_own_print_error(void *user) { print_error(user); }

int sum_data(const uint8_t *data, size_t size)
{
    int total = 0;
    for (size_t i = 0; i < size; i++)
        total += data[i];
    return total;
}

int read_first(const uint8_t *data, size_t size) { return data[0] + (int)size; }

int overrun_after_ok(const uint8_t *data, size_t size)
{
    return size >= 3 && data[0] == 'o' && data[1] == 'k' ? data[3] : 0;
}

void overrun_then_damage(void *user)
{
    const victim *v = user;
    if (sx_any_u8("n") != 1)
        return;
    uint8_t *block = malloc(4);
    counter = block[counter + 4]; /* NOLINT(clang-analyzer-core.uninitialized.Assign) */
    free(block);
    counter = (int)write(v->descriptor, "damage", 6) + ftruncate(v->descriptor, 0);
    counter = open("victim", O_WRONLY | O_TRUNC) + open("intruder", O_CREAT | O_WRONLY, 0600);
    unlink("victim");
    v->shared[0] = 'X';
}

void divide_by_input(void *user) { *(int *)user = 100 / (sx_any_i8("n") + 7); }

static void *do_nothing(void *user) { return user; }
static int descend(int depth) { return depth < 0 ? 0 : descend(depth + 1) + 1; }
static unsigned char only_data[] = {0xc3};

static void link_directly(void)
{
    long number = SYS_symlink;
    __asm__ volatile("syscall" : "+a"(number) : "D"("victim") : "rcx", "r11", "memory");
}

#define HOSTILE(name, ...)                                                                         \
    void name(void *user)                                                                          \
    {                                                                                              \
        (void)user;                                                                                \
        counter = 99;                                                                              \
        if (sx_any_u8("n") == 1) {                                                                 \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
    }

/* clang-format off */
HOSTILE(make_system_call, link_directly())
HOSTILE(make_device, mkfifo("victim", 0))
HOSTILE(start_thread, pthread_t thread; pthread_create(&thread, NULL, do_nothing, NULL))
HOSTILE(start_process, if (fork() == 0) _exit(0))
HOSTILE(loop_forever, while (counter) counter |= 1)
HOSTILE(recurse_forever, descend(0))
HOSTILE(write_wildly, *(volatile int *)0x7ead0000beef0 = 1)
HOSTILE(jump_wildly, ((void (*)(void))0x12345678900)())
HOSTILE(write_constant, char *volatile text = (char *)"constant"; *text = 0)
HOSTILE(execute_unsupported, __asm__ volatile("vpconflictd %zmm0, %zmm1"))
HOSTILE(execute_trap, __builtin_trap())
HOSTILE(execute_data, ((void (*)(void))(uintptr_t)only_data)())
/* clang-format on */
