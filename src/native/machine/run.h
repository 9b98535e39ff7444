/* The instruction loop, and calls between the engine, models and compiled code. */
#ifndef NATIVE_MACHINE_RUN_H
#define NATIVE_MACHINE_RUN_H

#include "native/machine/state.h"

/* Sets up a call that returns to the engine. */
void begin_call(thread *t, uint64_t function, const value *arguments, size_t count);

/* Runs until the call whose frame is at `depth` returns. */
void run_until_return(thread *t, size_t depth);

/* Runs until `pauses` says so of the next instruction, or a call returns to the engine. */
typedef bool pause_test(thread *t, const instruction *next);
void run_until_paused(thread *t, pause_test *pauses);

/* The one instruction of a model's block. */
void enter_model(machine *m, const instruction *self);

void release_scratch(thread *t, size_t kept);

const char *bad_jump_message(fault_kind kind);

#endif
