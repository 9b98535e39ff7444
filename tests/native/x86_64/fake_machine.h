/* Just enough of machine.h to run one instruction. It decides every question under one model, and
 * fails the test if an instruction has changed anything before a call that may fork. */
#ifndef TESTS_NATIVE_X86_64_FAKE_MACHINE_H
#define TESTS_NATIVE_X86_64_FAKE_MACHINE_H

#include <Zydis/Mnemonic.h>
#include <setjmp.h>

#include "expr/model.h"
#include "native/x86_64/instruction.h"
#include "processor.h"

typedef enum { RAN, FAULTED, GAVE_UP } run_end;

typedef struct {
    machine machine;
    cpu cpu; /* where cpu_of() looks */
    heap heap;
    term_pool pool;
    model *model;
    uint32_t variables;
    value memory[LARGE_WINDOW];
    bool goes_on;  /* machine_check() returns even when it fails */
    bool cautious; /* machine_may() says yes to whatever is symbolic */
    code_builder builder;

    /* About the last run. */
    unsigned pins, forks, bulk_transfers, assumptions;
    fault_kind fault;
    char message[256];

    cpu before;
    bool stored;
    jmp_buf on_end;
    bool executed[ZYDIS_MNEMONIC_MAX_VALUE + 1];
} fake_machine;

extern fake_machine fake;

/* For cmocka's groups. */
int fake_start(void **state);
int fake_stop(void **state);

void fake_reset(void);

/* A new variable, or the low bit of one, that is `bits` under the model. */
value fake_variable(unsigned width, uint64_t bits);
uint64_t fake_evaluate(value v);

/* Runs the code, at code_address(), until it ends or jumps elsewhere. */
run_end fake_run(const void *code, size_t length);
#define RUN(code) fake_run(code, sizeof(code) - 1)

#endif
