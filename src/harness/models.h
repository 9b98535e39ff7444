/* The models of the functions that harnesses call. */
#ifndef HARNESS_MODELS_H
#define HARNESS_MODELS_H

#include "native/machine/engine.h"

/* sx_any_*() and sx_given(). Returns false when memory runs out. */
bool add_input_models(engine *e);

/* Those of contract.h. Returns false when memory runs out. */
bool add_contract_models(engine *e);

/* After a run whose verdict is SX_PROVED. */
void remember_proved_contracts(sx_context *cx, const engine *e);

/* The models of sx_any_string(), sx_any_file(), sx_any_stdin() and sx_any_packet(). */
void any_string_model(machine *m);
void any_file_model(machine *m);
void any_standard_input_model(machine *m);
void any_packet_model(machine *m);

/* The first argument of a model, as the name of an input. */
const char *name_argument(machine *m);

/* cmocka's functions, if the process has them. Returns false when memory runs out. */
bool add_cmocka_models(engine *e);

/* GoogleTest's, Catch2's, Check's and Unity's. Returns false when memory runs out. */
bool add_framework_models(engine *e);

/* For engine_observe(): what must be looked at, if no failed assertion is to pass unseen. */
void observe_model(machine *m);
void observe_end_of_target(machine *m);
void observe_end_of_property(machine *m);

/* The models of sx_check_expectation() and sx_watch_failures(). */
void check_expectation(machine *m);
void watch_failures(machine *m);

/* The models that drive a comparison of two functions. Returns false when memory runs out. */
bool add_comparison_models(engine *e);

/* The model of sx_end_test_stage(). */
void end_test_stage(machine *m);

/* The functions that SV-COMP's programs define themselves, and that its rules give a meaning. */
extern const model_entry svcomp_models[];

/* The functions of KLEE and of CBMC that only the engine can answer, and a model that both have. */
extern const model_entry klee_models[], cbmc_models[];
void tell_object_size(machine *m);

#endif
