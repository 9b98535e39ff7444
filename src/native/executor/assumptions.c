#include "native/executor/assumptions.h"

#include <stdio.h>
#include <string.h>

#include "native/executor/locate.h"
#include "native/image/module.h"

#define ADVICE "a checked build has exact bounds: see symexe flags"

static const char *const wordings[] = {
    [ASSUMED_STACK_BOUNDS] = "stack bounds are partial: an access that lands in a neighbouring "
                             "variable, in padding or in an ended block may be missed",
    [ASSUMED_GLOBAL_BOUNDS] = "global bounds are partial: an access that lands wholly in a "
                              "neighbouring variable, or in data with no symbol, may be missed",
    [ASSUMED_HOST_BOUNDS] = "memory that the host allocated has no bounds",
    [ASSUMED_SCOPES] = "no pointer to a variable of an inner block is kept from one pass through "
                       "that block to the next",
    [ASSUMED_FRAMES_APART] = "no pointer into a returned frame is used thousands of calls later",
    [ASSUMED_WIDENED_READ] = "an aligned read past the end of an object, whose extra bytes are "
                             "never used, is the compiler's doing",
    [ASSUMED_MEMBERS_KEPT] = "a call of the C library that may write from an array member or a row "
                             "into the next is meant to",
    [ASSUMED_HEAP_ADDRESSES] = "nothing depends on the order of heap addresses, on their reuse, "
                               "or on more alignment than the allocator promises",
};

static void note(executor *ex, const char *text, const char *advice, bool may_hide_access)
{
    char whole[2 * MESSAGE_BYTES];
    int end = advice ? snprintf(whole, sizeof whole, "%s (%s)", text, advice)
                     : snprintf(whole, sizeof whole, "%s", text);
    path_note_assumption(executor_path(ex), whole);
    if (may_hide_access && executor_path(ex)->shared->options.strict) {
        snprintf(whole + end, sizeof whole - (size_t)end, " (strict)");
        path_note_gap(executor_path(ex), whole);
    }
}

static bool user_code_is_checked(executor *ex)
{
    return image_function_at(ex->engine->image, user_instruction(ex)).checked;
}

static bool starts_with(const char *name, const char *prefix)
{
    return name && strncmp(name, prefix, strlen(prefix)) == 0;
}

/* The unwinder, the personality routines that it calls, and what the compiler calls to throw and to
 * catch, use no variable of the user's. */
static bool is_handling_exception(executor *ex)
{
    const block *running =
        ex->activation && ex->activation->caller ? ex->activation->caller : ex->model;
    return (running && starts_with(running->model.entry.name, "_Unwind_")) ||
           starts_with(library_function(ex), "__cxa_");
}

void note_assumption(executor *ex, assumption_kind which)
{
    bool is_about_variables = which == ASSUMED_STACK_BOUNDS || which == ASSUMED_GLOBAL_BOUNDS;
    if (is_noted(ex, which) || (is_about_variables && is_handling_exception(ex)))
        return;
    bool checking_helps = is_about_variables || which == ASSUMED_WIDENED_READ;
    note(ex, wordings[which], checking_helps && !user_code_is_checked(ex) ? ADVICE : NULL,
         which != ASSUMED_HEAP_ADDRESSES);
    /* An attempt to merge that this has ended must leave it to be noted again. */
    if (path_alive(executor_path(ex)))
        ex->noted |= 1U << which;
}

/* What the linker adds to every module, from the compiler's and the C library's own archives. */
static bool is_implementations(const char *name)
{
    static const char *const prefixes[] = {
        "__",    "_init",  "_fini",         "_sub_D_",
        "asan.", "atexit", "at_quick_exit", "deregister_tm_clones"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(name, prefixes[i]))
            return true;
    return false;
}

/* What a block's operands name. */
enum { NAMES_FRAME = 1, NAMES_MODULE_DATA = 2, NAMES_POINTER = 4 };

static unsigned named_by(executor *ex, const instruction *i)
{
    image_global unused;
    uint64_t address = (uint64_t)i->memory.displacement;
    if (!instruction_has_memory_operand(i) || instruction_slot_transfer(i))
        return 0;
    if (i->memory.base == STACK_POINTER || i->memory.base == FRAME_POINTER)
        return NAMES_FRAME;
    if (!i->memory.pc_relative)
        return NAMES_POINTER;
    /* The address of a literal or of a function is checked where it is used. */
    return instruction_only_takes_address(i) &&
                   !image_global_at(ex->engine->image, address, &unused)
               ? 0
               : NAMES_MODULE_DATA;
}

static bool is_under_test(executor *ex, uint64_t address, bool described, unsigned names)
{
    image *im = ex->engine->image;
    const module *m = module_at(im, address);
    if (!m || module_is_the_command(m) || top_frame(&ex->state.calls)->replaced)
        return false;
    if (described || !image_has_debug_information(im, address))
        return true;
    /* The start-up files' functions have no size, and so no name here. */
    sx_frame where;
    image_frames(im, address, &where, 1);
    return where.function ? !is_implementations(where.function) : names != NAMES_MODULE_DATA;
}

static blind_spot blind_spot_of(executor *ex, const block *b, image_function function)
{
    if (function.checked)
        return NO_BLIND_SPOT;
    unsigned names = 0;
    for (const instruction *i = b->instructions; i < b->instructions + b->count; i++)
        names |= named_by(ex, i);
    /* An optimiser may have turned alloca() or a compound literal into a slot with no name. */
    bool may_miss =
        !function.described
            ? names
            : function.has_aggregates || (function.unit_has_arrays && names & ~NAMES_FRAME) ||
                  (names & NAMES_FRAME && image_locals(ex->engine->image, b->address).optimized);
    if (!may_miss || !is_under_test(ex, b->address, function.described, names))
        return NO_BLIND_SPOT;
    return function.described ? BLIND_TO_INDICES : BLIND_TO_VARIABLES;
}

void find_blind_spot(executor *ex, block *b, image_function function)
{
    b->blind_spot = blind_spot_of(ex, b, function);
    if (!b->blind_spot)
        return;
    /* A gap names its place, so each block makes its own. */
    b->listing = LISTED_ALONE;
    if (ex->engine->shared->options.strict)
        return;
    map *listings = &ex->engine->code.listings;
    uint64_t *number =
        map_insert(engine_heap(ex->engine), listings,
                   (uintptr_t)module_at(ex->engine->image, b->address) + b->blind_spot);
    if (number && !*number)
        *number = lesser(listings->count, LISTED_ALONE);
    if (number)
        b->listing = (uint8_t)*number;
}

void note_blind_spot(executor *ex, block *b)
{
    path *p = executor_path(ex);
    bool is_alone = b->listing == LISTED_ALONE;
    uint64_t *run = is_alone ? &b->listed_in : &ex->engine->code.listed_in[b->listing];
    const module *m =
        *run != ex->engine->run && !p->replay ? module_at(ex->engine->image, b->address) : NULL;
    if (m) {
        const char *slash = strrchr(m->path, '/');
        char text[MESSAGE_BYTES];
        snprintf(text, sizeof text,
                 b->blind_spot == BLIND_TO_INDICES
                     ? "%.64s is a plain build: an overrun at a constant index, or from one member "
                       "or row into the next, may be missed"
                     : "%.64s has code with no debug information: an overrun of a local variable, "
                       "at a constant index, or from one member into the next may be missed",
                 slash ? slash + 1 : m->path);
        const instruction *current = ex->current;
        ex->current = b->instructions;
        note(ex, text, ADVICE, true);
        ex->current = current;
        stop_if_dead(ex);
    }
    if (!p->replay)
        *run = ex->engine->run;
    ex->listed[b->listing] = !is_alone;
}
