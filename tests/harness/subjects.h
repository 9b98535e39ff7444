/* Code for the engine to execute, built apart from the project's sanitizers. */
#ifndef TESTS_HARNESS_SUBJECTS_H
#define TESTS_HARNESS_SUBJECTS_H

#include <symexe/symexe.h>

extern int counter;

int64_t weighted_sum(int8_t a, uint8_t b, int16_t c, uint16_t d, int32_t e, uint32_t f, int64_t g,
                     uint64_t h);
uint8_t *store_at(uint8_t *bytes, size_t index, uint8_t byte);
int count_up(void);
int read_through(const int *pointer);
void exit_if(uint8_t wanted);

/* Hardware, which reads as 0, and a driver that divides by what it reads. */
uint32_t read_register(uint32_t number, uint8_t *status);
uint32_t any_register(uint32_t number, uint8_t *status);
sx_property drive_hardware;

/* Pointers for the explicit API to use. The global has 16 bytes. */
typedef enum { TO_GLOBAL, TO_LITERAL, TO_ENDED_FRAME, TO_NOWHERE } destination;
void *pointer_to(destination where);
uint8_t byte_of_global(size_t index);

/* Does nothing. The properties pass it 8 zeros, and then require the last to be 0 or 1. */
void receive(uint8_t *buffer);
sx_property receive_on_stack, receive_on_heap;

/* What one call of each sx_any_*() gave. */
typedef struct {
    bool truth;
    uint8_t u8, bytes[3];
    int8_t i8;
    uint16_t u16;
    int16_t i16;
    uint32_t u32;
    int32_t i32;
    uint64_t u64;
    int64_t i64;
    size_t size;
} sample;

sx_property take_sample, avoid_one_sample, stay_in_ranges, count_odd, assume_false, call_getpid;

/* It calls a function of its own that has the name of one of cmocka's, and that fails. */
sx_property use_own_print_error;

/* The third fails for data of three bytes that starts with "ok". */
sx_target sum_data, read_first, overrun_after_ok;

/* After a fault that does not crash, it tries to change the file "victim" and what `user` points
 * to. */
typedef struct {
    int descriptor;
    char *shared;
} victim;
sx_property overrun_then_damage, divide_by_input;

/* Each writes `counter`, and then goes wrong if its one input is 1. */
sx_property make_system_call, make_device, start_thread, start_process, loop_forever,
    recurse_forever, write_wildly, jump_wildly, write_constant, execute_unsupported, execute_trap,
    execute_data;

#endif
