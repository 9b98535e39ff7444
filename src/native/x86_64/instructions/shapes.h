/* Faster copies of the commonest handlers. The meaning is written once, as an inline function of
 * the operands' kinds and widths, and the compiler folds those into a copy for each listed shape.
 */
#ifndef NATIVE_X86_64_INSTRUCTIONS_SHAPES_H
#define NATIVE_X86_64_INSTRUCTIONS_SHAPES_H

#include "native/x86_64/instruction.h"

/* Of the first two operands. */
typedef struct {
    uint8_t kinds[2];
    uint16_t widths[2];
} operand_shape;

static ALWAYS_INLINE operand_shape shape_of(const instruction *self)
{
    const instruction_operand *operands = self->operands;
    return (operand_shape){{operands[0].kind, operands[1].kind},
                           {operands[0].width, operands[1].width}};
}

typedef struct {
    operand_shape shape;
    instruction_handler *execute; /* NULL ends a list */
} shaped_handler;

/* clang-format off */
#define SHAPES_OF_WIDTH(X, width, ...)                                                             \
    X(REGISTER, width, REGISTER, width, __VA_ARGS__)                                               \
    X(REGISTER, width, IMMEDIATE, width, __VA_ARGS__)                                              \
    X(REGISTER, width, MEMORY, width, __VA_ARGS__)                                                 \
    X(MEMORY, width, REGISTER, width, __VA_ARGS__)                                                 \
    X(MEMORY, width, IMMEDIATE, width, __VA_ARGS__)

#define WORD_SHAPES(X, ...) SHAPES_OF_WIDTH(X, 64, __VA_ARGS__) SHAPES_OF_WIDTH(X, 32, __VA_ARGS__)
#define WORD_AND_BYTE_SHAPES(X, ...) WORD_SHAPES(X, __VA_ARGS__) SHAPES_OF_WIDTH(X, 8, __VA_ARGS__)

#define SHAPED_FUNCTION(first, first_width, second, second_width, name, meaning)                   \
    static void name##_##first##first_width##_##second##second_width(machine *m,                   \
                                                                     const instruction *self)      \
    {                                                                                              \
        operand_shape shape = {{OPERAND_##first, OPERAND_##second}, {first_width, second_width}};  \
        meaning;                                                                                   \
    }

#define SHAPED_ENTRY(first, first_width, second, second_width, name, meaning)                      \
    {{{OPERAND_##first, OPERAND_##second}, {first_width, second_width}},                           \
     name##_##first##first_width##_##second##second_width},

/* Defines the handler `name`, for any shape, and the list `name##_shapes`. The meaning is a call
 * that uses `m`, `self` and `shape`. */
#define SHAPED_HANDLERS(name, each_shape, meaning)                                                 \
    static void name(machine *m, const instruction *self)                                          \
    {                                                                                              \
        operand_shape shape = shape_of(self);                                                      \
        meaning;                                                                                   \
    }                                                                                              \
    each_shape(SHAPED_FUNCTION, name, meaning)                                                     \
    static const shaped_handler name##_shapes[] = {                                                \
        each_shape(SHAPED_ENTRY, name, meaning) {.execute = NULL}}
/* clang-format on */

#endif
