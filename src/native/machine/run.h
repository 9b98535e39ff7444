/* The instruction loop, and calls between the engine, models and compiled code. */
#ifndef NATIVE_MACHINE_RUN_H
#define NATIVE_MACHINE_RUN_H

#include "native/executor/executor.h"

/* Sets up a call in which the registers that hold no argument are unwritten. */
void begin_fresh_call(executor *ex, uint64_t function, const value *arguments, size_t count,
                      uint64_t return_address);

/* Runs until the call whose frame is at `depth` returns. */
void run_until_return(executor *ex, size_t depth);

/* Runs until `pauses` says so of the next instruction, or a call returns to the engine. */
typedef bool pause_test(executor *ex, const instruction *next);
void run_until_paused(executor *ex, pause_test *pauses);

/* The one instruction of a model's block. */
void enter_model(machine *m, const instruction *self);

void release_scratch(executor *ex, size_t kept);

const char *bad_jump_message(fault_kind kind);

#endif
