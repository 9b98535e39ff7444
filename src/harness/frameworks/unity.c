/* Unity. Its state and its helpers change with each project's settings, so its assertions are
 * executed, and only watched: one that passes prints nothing and returns, and one that fails prints
 * "FILE:LINE:TEST:FAIL: MESSAGE" a character at a time and leaves by longjmp. */
#include <stdlib.h>
#include <string.h>

#include "harness/frameworks/models.h"
#include "native/executor/locate.h"

/* The frame of the latest assertion, where it was called, and what it has printed. */
enum {
    WORD = sizeof(uint64_t),
    DEPTH = 0,
    IDENTITY = WORD,
    CALLER = 2 * WORD,
    LENGTH = 3 * WORD,
    TEXT = 4 * WORD
};

static value watch_of(machine *m)
{
    return machine_static(m, "Unity's assertion", TEXT + MESSAGE_BYTES);
}

static uint64_t field(machine *m, uint64_t offset)
{
    return machine_enumerate(m, word_at_offset(m, watch_of(m), offset));
}

static bool is_in_assertion(machine *m)
{
    uint64_t depth = field(m, DEPTH);
    return depth && frame_is_live(executor_of(m), (uint32_t)depth, field(m, IDENTITY));
}

/* The first number between colons, or 0. */
static uint64_t line_in(const char *printed)
{
    for (const char *at = printed; (at = strchr(at, ':')); at++) {
        char *end;
        uint64_t line = strtoull(at + 1, &end, 10);
        if (end != at + 1 && *end == ':')
            return line;
    }
    return 0;
}

static _Noreturn void fail(machine *m)
{
    char *printed = pinned_text(m, plus(m, watch_of(m), TEXT), "Unity's message was pinned");
    const char *words = strstr(printed, "FAIL");
    words = words ? words + strcspn(words, ":") : printed;
    message text = message_start(m);
    message_add(&text, words + strspn(words, ": "));
    if (!is_in_assertion(m))
        executor_of(m)->blamed = field(m, CALLER);
    /* The file that Unity names is its runner's, so the call stack gives a better one. */
    fail_with(&text, (source_line){constant(0), constant(line_in(printed)), false});
}

/* Built without longjmp, a failed assertion returns, and is reported at the next chance. */
void unity_observe_end(machine *m)
{
    if (field(m, LENGTH))
        fail(m);
}

static void enter_assertion(machine *m)
{
    note_use(m, USED_UNITY);
    if (!is_observed(m))
        machine_give_up(m, "Unity's assertions can only be used in a property or a fuzz target");
    const call_stack *calls = &executor_of(m)->state.calls;
    machine_store(m, plus(m, watch_of(m), DEPTH), WORD, constant(calls->frames.count - 1));
    machine_store(m, plus(m, watch_of(m), IDENTITY), WORD, constant(top_frame(calls)->identity));
    machine_store(m, plus(m, watch_of(m), CALLER), WORD,
                  constant(user_instruction(executor_of(m))));
    machine_run_original(m);
}

static void take_character(machine *m, value byte)
{
    uint64_t length = field(m, LENGTH);
    /* The line is not known yet, so this check stands for no fault that could be known. */
    if (!length)
        doom_at(m, (source_line){constant(0), constant(0), false},
                &(check){.fails = TERM_TRUE, .kind = FAULT_ASSERTION});
    if (length + 1 == MESSAGE_BYTES)
        return;
    machine_store(m, plus(m, watch_of(m), TEXT + length), 1, low_bits(m, byte, 8));
    machine_store(m, plus(m, watch_of(m), LENGTH), WORD, constant(length + 1));
}

void unity_observe_model(machine *m)
{
    const char *name = machine_model_name(m);
    if (!is_in_assertion(m))
        unity_observe_end(m);
    else if (strstr(name, "longjmp"))
        fail(m);
    else if (strstr(name, "putc"))
        take_character(m, machine_argument(m, 0));
}

#define ASSERTION(name) MODEL("UnityAssert" name, enter_assertion)

const model_entry unity_models[] = {
    ASSERTION("Bits"),
    ASSERTION("EqualNumber"),
    ASSERTION("EqualIntNumber"),
    ASSERTION("EqualUintNumber"),
    ASSERTION("GreaterOrLessOrEqualNumber"),
    ASSERTION("IntGreaterOrLessOrEqualNumber"),
    ASSERTION("UintGreaterOrLessOrEqualNumber"),
    ASSERTION("NumbersWithin"),
    ASSERTION("IntNumbersWithin"),
    ASSERTION("UintNumbersWithin"),
    ASSERTION("NumbersArrayWithin"),
    ASSERTION("EqualIntArray"),
    ASSERTION("EqualFloatArray"),
    ASSERTION("WithinFloatArray"),
    ASSERTION("FloatsWithin"),
    ASSERTION("FloatsNotWithin"),
    ASSERTION("GreaterOrLessFloat"),
    ASSERTION("FloatSpecial"),
    ASSERTION("EqualDoubleArray"),
    ASSERTION("WithinDoubleArray"),
    ASSERTION("DoublesWithin"),
    ASSERTION("DoublesNotWithin"),
    ASSERTION("GreaterOrLessDouble"),
    ASSERTION("DoubleSpecial"),
    ASSERTION("EqualString"),
    ASSERTION("EqualStringLen"),
    ASSERTION("EqualStringArray"),
    ASSERTION("NotEqualString"),
    ASSERTION("NotEqualStringLen"),
    ASSERTION("EqualMemory"),
    ASSERTION("NotEqualMemory"),
    MODEL("UnityFail", enter_assertion),
    MODEL("UnityIgnore", skip_path),
    END_OF_MODELS,
};
