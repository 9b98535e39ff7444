/* What the files of the translator share: see native/translation.h for its job.
 *
 * The guest's registers stay in memory. Each is a `value`, whose second word is called its terms
 * here: it is zero for a plain number. Within a block, the translator tracks which registers it has
 * found to be constants or plain, and tests none of them twice.
 *
 *     add %esi, %eax       cmp [terms of rsi], 0; jne interpret      unless that is known
 *                          mov eax, [rax]; add eax, [rsi]; mov [rax], rax
 *
 * A test that fails leads to the interpreter, so all of an instruction's tests come first. */
#ifndef NATIVE_X86_64_TRANSLATOR_TRANSLATOR_H
#define NATIVE_X86_64_TRANSLATOR_TRANSLATOR_H

#include "native/translation.h"
#include "native/x86_64/flags.h"
#include "native/x86_64/translator/assembler.h"
#include "native/x86_64/translator/results.h"

/* The host's registers that keep their values while generated code runs. The bases are chosen for
 * short displacements. */
enum {
    HOST_MACHINE = RBX,
    HOST_REGISTERS = RBP, /* the address of the guest's r8 */
    HOST_ZERO = R12,
    HOST_FLAGS = R13,
    HOST_STEPS = R14,
    HOST_BLOCK = R15,
};

/* At the host's stack pointer, there is room for the words of a vector. */
enum { SPARE_BYTES = YMM_WORDS * sizeof(value) };

typedef struct {
    uint16_t constant, plain; /* a bit for each register; the plain ones have no tag either */
    /* Unless the width is 0, the flags' record has these, and its values are constants. */
    uint8_t origin, overridden, width;
    uint8_t unused;
} knowledge;

struct translator {
    heap *heap;
    assembler code;
    uint8_t *aside; /* where the code for rare cases goes, so that it stays out of the caches */
    uint8_t *main_end, *aside_end;
    const engine_services *services;
    const uint8_t *way_in, *way_out, *arrival;
    bool host_has_avx2;
    vector_results results;

    block_translation *block;
    const instruction *current;
    const uint8_t *fallback; /* that has the interpreter run `current`, once it has been needed */
    knowledge known;
    bool flags_are_used;  /* after `current`, before anything replaces them */
    bool had_host_flags;  /* before `current`, the host's flags were the guest's */
    bool has_host_flags;  /* the same after it */
    bool uses_host_flags; /* so that it has no resume point */
};

#define EMIT(t, name, ...) assemble(&(t)->code, ZYDIS_MNEMONIC_##name, ARGUMENTS(__VA_ARGS__))
#define EMIT_AS(t, mnemonic, ...) assemble(&(t)->code, mnemonic, ARGUMENTS(__VA_ARGS__))

typedef enum { FLAGS_KEPT, FLAGS_REPLACED, FLAGS_READ } flags_use;

/* How to translate one instruction; `emit` is NULL if it is always interpreted. */
typedef struct {
    void (*emit)(translator *t, const instruction *i);
    flags_use flags;
} recipe;

#define NO_RECIPE ((recipe){NULL, FLAGS_READ})

recipe integer_recipe(const instruction *i);
recipe vector_recipe(translator *t, const instruction *i);

/* ---- blocks.c ---- */

void swap_parts(translator *t); /* goes on at `aside`, or comes back */

/* A conditional jump to the interpreter. */
void fall_back_if(translator *t, ZydisMnemonic jump);
#define FALL_BACK_IF(t, name) fall_back_if(t, ZYDIS_MNEMONIC_J##name)

/* ---- places.c ---- */

static inline argument guest_bits(unsigned number, unsigned bytes)
{
    return host_memory(HOST_REGISTERS, ((int64_t)number - R8) * (int64_t)sizeof(value), bytes);
}

static inline argument moved(argument place, int64_t distance, unsigned bytes)
{
    return host_memory(place.number, place.amount + distance, bytes);
}

static inline argument terms_at(argument bits) { return moved(bits, offsetof(value, symbolic), 8); }
static inline argument guest_terms(unsigned number) { return terms_at(guest_bits(number, 8)); }

static inline bool is_plain(const translator *t, unsigned number)
{
    return t->known.plain >> number & 1;
}

void require_constant(translator *t, unsigned number);
void require_plain(translator *t, unsigned number);

/* After a register has got both words from elsewhere, and after it has got a plain number. The
 * second clears its terms, and keeps the host's flags. */
void forget_register(translator *t, unsigned number);
void make_plain(translator *t, unsigned number);

/* Extends a register, memory or an immediate with zeros. Keeps the host's flags. */
void load_number(translator *t, unsigned host, argument from);

/* Whether generated code can reach the memory operand. */
bool has_route(const instruction *i);
bool addresses_with(const instruction *i, unsigned number);

/* These call the engine. A load leaves its bits in rax and its terms in rdx; a store takes them
 * from r8 and r9, which nothing before the call changes. */
void load_memory(translator *t, const instruction *i, unsigned bytes, bool may_be_symbolic);
void store_memory(translator *t, const instruction *i, unsigned bytes);
void access_vector(translator *t, const instruction *i, bool writing, argument words,
                   unsigned count, bool aligned);

/* What lea gives, in rax and rdx. Returns whether it is a plain number, and rdx is then not set. */
bool compute_address(translator *t, const instruction *i);

/* Sets rdi to the machine, and with an instruction also rsi. */
void call_engine(translator *t, uintptr_t function, const instruction *i);

/* ---- conditions.c ---- */

/* Each of the three is a host's register of 64 bits, or an immediate. Keeps the host's flags. */
void record_flags(translator *t, flags_origin origin, unsigned overridden, unsigned width,
                  argument left, argument right, argument result);

/* For inc and dec, before they record the rest. */
void keep_carry(translator *t);

/* Sets the host's flags so that the condition which it returns holds when `code` does. It may fall
 * back, and change any register that a call may. */
condition_code evaluate_condition(translator *t, condition_code code);

extern const ZydisMnemonic jumps_if[], moves_if[], sets_if[]; /* by condition_code */

#endif
