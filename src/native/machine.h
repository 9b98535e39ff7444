/* The engine, as instructions and function models see it.
 *
 * When the path dies, these functions leave by longjmp, so callers hold nothing that needs freeing.
 * The child of a fork runs the current instruction, or the current model, again from its start. A
 * model is free to change state before it forks; an instruction must fork first. */
#ifndef NATIVE_MACHINE_H
#define NATIVE_MACHINE_H

#include <symexe/expr.h>

#include "native/instruction.h"
#include "path/path.h"

/* The registers follow it in memory, where the target's cpu_of() finds them. */
struct machine {
    term_pool *pool;
    path *path;
};

/* ---- Decisions. A condition is one bit wide. ---- */

bool machine_branch(machine *m, value condition);
/* For a conditional jump on a symbolic value. Returns true if it has run both sides, or the only
 * one, and set `pc` to where the path goes on; false if the jump must branch after all. */
bool machine_merge_sides(machine *m, value taken);
/* As machine_branch() on a symbolic value, for an instruction that asks nothing else. */
bool machine_takes_jump(machine *m, value taken);

uint64_t machine_enumerate(machine *m, value x); /* forks over every feasible value */
void machine_assume(machine *m, value condition);
bool machine_may(machine *m, value condition);                 /* false only if it cannot hold */
interval machine_range(machine *m, value x);                   /* sound, perhaps loose */
uint64_t machine_pin(machine *m, value x, const char *reason); /* a gap if other values fit */

/* A fault for the inputs that meet `fails`; the others go on. */
void machine_check(machine *m, fault_kind kind, value fails, const char *message);
_Noreturn void machine_fault(machine *m, fault_kind kind, const char *message);

/* Each rules out SX_PROVED, naming the place. The second also ends the path. */
void machine_note_gap(machine *m, const char *reason);
_Noreturn void machine_give_up(machine *m, const char *format, ...) PRINTF_LIKE(2, 3);

/* Who compiled the code at an address, so that advice can fit. `module` gets its file's name. */
typedef enum { BUILT_BY_USER, BUILT_ELSEWHERE, BUILT_WITH_SYSTEM } code_builder;
code_builder machine_builder_of(machine *m, uint64_t address, const char **module);

/* Ends the path as one that ran to its end, as exit() does. */
_Noreturn void machine_finish(machine *m);

/* The same for the end of the process, once its handlers have run. */
_Noreturn void machine_exit(machine *m, value status);

/* A value from the outside world, such as the time: a new input. A path that has one, or that
 * calls machine_note_effect(), is never confirmed by a real call. */
value machine_outside_value(machine *m, const char *name, sx_type type);
bool machine_world_is_fixed(const machine *m); /* those are constants, as no fuzzer can set them */
void machine_note_effect(machine *m); /* an effect on the outside world was not performed */

/* ---- Checked memory. Addresses and sizes are 64 bits wide. ---- */

/* The address that an operand names. With `accessed` false it is only computed, as by lea. */
value machine_address(machine *m, const memory_operand *operand, bool accessed);

value machine_load(machine *m, value address, unsigned bytes); /* 1 to 8 */
void machine_store(machine *m, value address, unsigned bytes, value x);

/* Each is machine_address() and then the access, only faster. */
value machine_load_operand(machine *m, const memory_operand *operand, unsigned bytes);
void machine_store_operand(machine *m, const memory_operand *operand, unsigned bytes, value x);

/* Comes after the path's memory was changed other than through the machine. */
void machine_forget_memory(machine *m);

/* One access of up to MOST_VECTOR_WORDS words. */
enum { MOST_VECTOR_WORDS = 4 };
void machine_load_vector(machine *m, value address, value *words, unsigned count);
void machine_store_vector(machine *m, value address, const value *words, unsigned count);

void machine_copy(machine *m, value to, value from, value size); /* as memmove() */
void machine_fill(machine *m, value to, value byte, value size);

/* A load that happens only for the inputs that meet `guard`, so that a model can scan a string with
 * no fork, or an instruction apply a mask. The result is arbitrary for the others. */
value machine_load_if(machine *m, value guard, value address, unsigned bytes);
void machine_store_if(machine *m, value guard, value address, unsigned bytes, value x);

/* Copies up to `most` bytes from an address on, which loads would give as plain constants with no
 * fault. Returns how many, which may be fewer than there are. */
size_t machine_known_bytes(machine *m, value address, size_t most, uint8_t *bytes);

/* Gives a pointer that has no bounds yet those of the variable that it points into. */
value machine_bind_pointer(machine *m, value pointer);

/* Checks an access, and does not make it. */
void machine_check_access(machine *m, value address, value size, pointer_use use);

/* The heap. Addresses are aligned to at least 4096, apart, and never used again. They fit 47 bits,
 * unless the block may be larger than a megabyte. */
value machine_allocate(machine *m, value size, bool zeroed);
void machine_free(machine *m, value pointer);
value machine_block_size(machine *m, value pointer); /* checks it as machine_free() does */

/* A block must be given back to the allocator that made it. The functions above are malloc()'s. */
typedef enum {
    BY_MALLOC,
    BY_NEW,
    BY_NEW_ARRAY,
    BY_ALIGNED_NEW,
    BY_ALIGNED_NEW_ARRAY
} allocator_kind;
value machine_allocate_by(machine *m, allocator_kind maker, value size, bool zeroed);
/* `size` is what the caller takes the block's to be, or NULL. */
void machine_free_by(machine *m, allocator_kind maker, value pointer, const value *size);

/* Zero-filled objects that belong to no allocator and never leak, such as mappings. */
value machine_add_object(machine *m, const char *name, value size);
void machine_protect_object(machine *m, value start);
void machine_remove_object(machine *m, value start);

/* ---- Control ---- */

void machine_jump(machine *m, value target); /* forks over the feasible targets */
void machine_call(machine *m, value target); /* it returns to `pc` */
void machine_return(machine *m, unsigned popped_bytes);

/* Returns what the kernel would. None is really made. */
enum { SYSTEM_CALL_ARGUMENTS = 6 };
value machine_system_call(machine *m, value number, const value arguments[SYSTEM_CALL_ARGUMENTS]);

/* ---- For function models ---- */

typedef value system_call_model(machine *m, uint64_t number,
                                const value arguments[SYSTEM_CALL_ARGUMENTS]);

/* Runs in place of a function. When it returns, so does the function, unless it has jumped. */
typedef void function_model(machine *m);

typedef struct {
    const char *name;
    function_model *run;
    /* Or else compiled code that is executed in its place, and left out of call stacks. */
    void (*replacement)(void);
} model_entry;

/* What stands in for the functions of the run-time libraries. */
typedef struct {
    const model_entry *const *tables; /* ends with NULL; each table ends with a null name */
    /* Whether the option "allow-calls" names a function, and the model that then really calls it.
     */
    bool (*is_allowed)(const options *o, const char *name);
    function_model *call_allowed;
    system_call_model *system_call;
} model_library;

value machine_argument(machine *m, unsigned index); /* the integer arguments, 64 bits each */
void machine_set_result(machine *m, value result);  /* 64 bits */
value machine_result(machine *m);                   /* of the function that has just returned */
const char *machine_model_name(const machine *m);

/* Runs a function to its end from inside a model, and returns its result. The registers are
 * then as they were before. */
value machine_run_function(machine *m, value function, const value *arguments, size_t count);

/* Makes the model a mere observer of this call: once it returns, the function itself runs. Only for
 * a model that stands at a function's address, and not for one of the C library's. */
void machine_run_original(machine *m);

/* The same for a model of the C library's, which may have been reached by name. */
void machine_run_c_library(machine *m);

/* Where the C library itself defines a name, whatever else in the process does. */
value machine_c_library_symbol(machine *m, const char *name);

/* For longjmp: goes on at `pc` with the stack pointer that is in the registers now, ending the
 * frames, and the machine_run_function() calls, that lie below it. */
_Noreturn void machine_unwind_to(machine *m, value pc);

/* Memory that lasts until the current model or instruction ends. */
void *machine_scratch(machine *m, size_t size);

/* Zero-filled memory of the path's own, for a model's static state. One name gives one place. */
value machine_static(machine *m, const char *name, uint64_t size);

/* The same for what the engine notes about the path, and the code could never reach: a pointer in
 * it keeps no block from leaking, and no contract has to declare it. */
value machine_notes(machine *m, const char *name, uint64_t size);

/* An address at which the model of that name stands. */
value machine_stub(machine *m, const char *name);

/* Calls a function from a model, which never gets control back. The registers that hold no argument
 * are unwritten. */
void machine_start_function(machine *m, uint64_t function, const value *arguments, size_t count,
                            uint64_t return_address);

/* A table for the models' use, which all paths share and engine_start_run() empties. */
map *machine_run_notes(machine *m);

/* The same for what depends only on the modules and the models, which lasts until those change. */
map *machine_code_notes(machine *m);

#endif
