/* Notes are instructions of the engine's own. They run beside those that move the stack pointer, or
 * that make a pointer in a way which machine_address() does not see. */
#include "native/bounds/checked.h"
#include "native/bounds/frames.h"
#include "native/bounds/rules.h"
#include "native/bounds/stack_blocks.h"

static instruction note_before(instruction_handler *execute, const instruction *decoded,
                               uint64_t immediate)
{
    return (instruction){.execute = execute, .address = decoded->address, .immediate = immediate};
}

/* This one has the operands of the instruction which it follows. It must put no question to the
 * path, since a child would run that instruction again. */
static instruction note_after(instruction_handler *execute, const instruction *decoded)
{
    instruction note = *decoded;
    note.execute = execute;
    return note;
}

static bool find_note_before(const instruction *decoded, bool checked, instruction *out)
{
    stack_step step = instruction_stack_step(decoded);
    uint8_t rounded = instruction_rounds_size(decoded);
    if (step != STACK_STEP_PLAIN)
        *out = note_before(step == STACK_STEP_PROBE ? note_stack_probe : note_stack_step, decoded,
                           step);
    else if (!checked && rounded != NO_REGISTER)
        *out = note_before(note_rounded_size, decoded, rounded);
    else if (instruction_copies_return_address(decoded))
        *out = note_before(note_realigned_frame, decoded, decoded->memory.base);
    else if (checked && instruction_is_call(decoded))
        *out = note_before(note_passed_pointers, decoded, 0);
    else
        return false;
    return true;
}

static instruction_handler *find_note_after(engine *e, const instruction *decoded, bool checked)
{
    uint64_t distance;
    if (instruction_loads_immediate(decoded) && decoded->immediate >= LOWEST_MODULE &&
        image_module_role(e->image, decoded->immediate) == MODULE_USER)
        return tag_immediate_address;
    if (checked && instruction_moves_pointer(decoded, &distance))
        return note_moved_pointer;
    if (checked && instruction_may_make_base(decoded))
        return note_frame_base;
    if (checked && instruction_added_register(decoded) == STACK_POINTER)
        return note_added_frame_base;
    if (checked && instruction_loads_word(decoded))
        return note_loaded_pointer;
    return NULL;
}

uint32_t bounds_annotate(engine *e, instruction *out, instruction *decoded, bool checked)
{
    if (checked)
        inline_hook(e, decoded);
    uint32_t count = find_note_before(decoded, checked, out);
    out[count++] = *decoded;
    instruction_handler *after = find_note_after(e, decoded, checked);
    if (after)
        out[count++] = note_after(after, decoded);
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
