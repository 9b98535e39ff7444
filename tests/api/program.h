/* Random programs over 16 input bits, and two interpreters for them: one in plain C, which is the
 * oracle, and one on the public API. */
#ifndef TESTS_API_PROGRAM_H
#define TESTS_API_PROGRAM_H

#include <symexe/symexe.h>

#include "support/fault_kind.h"

enum { REGISTERS = 4, POINTERS = 5, MOST_INSTRUCTIONS = 40, LOOP_FUEL = 3 };

/* Only the last bytes of a large input are free, and only a window before them is ever used. */
enum { LARGE_INPUT = 5000, WINDOW = 32 };

typedef enum { TWO_BYTES, BIG_ENDIAN_WORD, BYTES, BUFFER, LARGE, SHAPE_COUNT } input_shape;

typedef enum {
    DO_ADD,
    DO_XOR,
    DO_MULTIPLY,
    DO_COMPUTE,
    DO_CAST,
    DO_LOAD,
    DO_STORE,
    DO_COPY,
    DO_FILL,
    DO_LOAD_POINTER,
    DO_STORE_POINTER,
    DO_MOVE,
    DO_SELECT,
    DO_NARROW,
    DO_THROUGH_INTEGER,
    DO_SUBTRACT_POINTERS,
    DO_COMPARE_POINTERS,
    DO_MEASURE,
    DO_ALLOCATE,
    DO_FREE,
    DO_PROTECT,
    DO_ASSUME,
    DO_ASSERT,
    DO_ENUMERATE,
    DO_SKIP,
    DO_LOOP
} opcode;

/* ((register >> shift) & mask) * scale + plus */
typedef struct {
    unsigned source, shift;
    uint64_t mask, scale, plus;
} operand;

/* An access goes to pointer `p` plus `x`, or comes from `q` plus `y`. A condition is x < y. */
typedef struct {
    opcode code;
    unsigned result, p, q;
    operand x, y, size;
    sx_type type, other_type;
    sx_operator op;
    unsigned target; /* of a jump */
} instruction;

typedef struct {
    input_shape shape;
    bool checked[FAULT_KIND_COUNT];
    unsigned length;
    instruction code[MOST_INSTRUCTIONS];
} program;

void program_generate(program *out, uint64_t seed);

typedef struct {
    unsigned pc, fuel;
    uint64_t route; /* a hash of the decisions so far */
} position;

/* Moves past a jump or an enumeration that had this answer. */
void program_decide(const program *code, position *at, uint64_t answer);

/* An input is a number: its two bytes, and this flag if a buffer holds just the first. */
#define ONE_BYTE_ONLY 0x10000U

typedef enum { FINISHED, FAULTED, LEFT_OUT, BEYOND_THE_ORACLE } ending;

typedef struct {
    ending end;
    fault_kind kind;
    position at;
    uint64_t registers[REGISTERS];
} outcome;

outcome run_concretely(const program *code, uint32_t input);

typedef struct {
    const program *code;
    position at;
    sx_expr input; /* as a 32-bit number */
    sx_expr registers[REGISTERS];
    sx_ptr pointers[POINTERS];
} machine;

void machine_start(machine *m, const program *code, sx_path *path);

/* Runs up to a jump or an enumeration, and gives the value that decides it. Returns false at the
 * end of the program or of the path. */
bool machine_run(machine *m, sx_path *path, sx_expr *question);

#endif
