/* Notes are instructions of the engine's own. They run beside those that move
 * the stack pointer or make a pointer in a way that machine_address() does not see. */
#include "native/bounds/frames.h"
#include "native/bounds/rules.h"

static instruction note_at(instruction_handler *execute, uint64_t address)
{
    return (instruction){.execute = execute, .address = address};
}

/* One that has the operands of the instruction which it follows. */
static instruction note_after(instruction_handler *execute, const instruction *decoded)
{
    instruction note = *decoded;
    note.execute = execute;
    return note;
}

uint32_t bounds_annotate(engine *e, instruction *out, const instruction *decoded)
{
    uint32_t count = 0;
    stack_step step = instruction_stack_step(decoded);
    if (step != STACK_STEP_PLAIN)
        out[count++] = note_at(step == STACK_STEP_COMPUTED ? note_stack_seam : note_stack_probe,
                               decoded->address);
    out[count++] = *decoded;
    if (instruction_loads_immediate(decoded) && decoded->immediate >= LOWEST_MODULE &&
        image_module_role(e->image, decoded->immediate) == MODULE_USER)
        out[count++] = note_after(tag_immediate_address, decoded);
    if (step == STACK_STEP_COMPUTED)
        out[count++] = note_at(note_stack_seam, decoded->address + decoded->length);
    return count;
}

/* Adds a note before the jump of a loop of one block that ends when two registers are equal. */
uint32_t bounds_annotate_block(instruction *code, uint32_t count)
{
    const instruction *jump = &code[count - 1];
    if (count < 2 || !jumps_while_unequal(jump - 1, jump) || jump->immediate < code->address ||
        jump->immediate >= jump->address)
        return count;
    code[count] = *jump;
    code[count - 1] = note_after(tag_loop_end, jump - 1);
    return count + 1;
}
