/* Runs compiled functions on paths. A context has one engine, made on first need. */
#ifndef NATIVE_MACHINE_ENGINE_H
#define NATIVE_MACHINE_ENGINE_H

#include "native/machine.h"

typedef struct engine engine;

/* Cheap, and NULL when memory runs out. */
engine *engine_new(workspace *w, const model_library *library);
void engine_free(engine *e);

/* More models, by name: they replace the functions of that name in every module. The table lives as
 * long as the engine, and ends with a null name. */
bool engine_add_models(engine *e, const model_entry *table);

/* One model, by address, ahead of those by name. A null `entry` removes it. The entry is copied;
 * machine_model_data() gives `data` while it runs. */
bool engine_set_model(engine *e, uint64_t address, const model_entry *entry, void *data);
void *machine_model_data(const machine *m);

/* Until the next run: calls the first before each model, and the second when a whole body has run
 * to its end. */
void engine_observe(engine *e, function_model *before_model, function_model *at_end);

/* Once before each run, while no path has been here: the process may have changed its memory and
 * its modules since the last, and the workspace its terms. */
void engine_start_run(engine *e);

/* Makes the arguments of a whole-run function, from the top of a path; returns their number. */
enum { MOST_ARGUMENTS = 16 };
typedef size_t argument_maker(machine *m, value arguments[MOST_ARGUMENTS], void *user);

/* For an argument_maker: the function returns a number, which so counts as used. */
void machine_expect_result(machine *m, unsigned bits);

/* Runs a function that is the whole body, so that children resume from snapshots. It checks leaks.
 */
void engine_run(engine *e, path *p, uint64_t function, argument_maker *make, void *user);

/* Runs a function inside a host's body, and returns its result. Memory that it changes stays
 * changed for later calls on the path. Both return when the path dies. */
value engine_call(engine *e, path *p, uint64_t function, const value *arguments, size_t count);

/* Grows when a module has been loaded or unloaded, so that an address may mean other code. */
uint64_t engine_module_changes(const engine *e);

/* Whether a real call would do what the path did, up to the place where it last faulted or ended:
 * it met no outside value and no effect that was left out. */
bool engine_path_is_repeatable(const path *p);

#endif
