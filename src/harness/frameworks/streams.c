/* C++ streams that carry a framework's message: a symbolic value goes in as a placeholder. Any
 * other use of a stream is executed. The names are libstdc++'s, so the layouts are those of its
 * ABI.
 */
#include <dlfcn.h>
#include <string.h>

#include "harness/frameworks/models.h"
#include "native/executor/executor.h"
#include "native/libc/scan.h"
#include "native/varargs.h"

enum {
    WORD = sizeof(uint64_t),
    BASE_OFFSET_IN_TABLE = -3 * WORD, /* where a stream's virtual table says that its std::ios is */
    IOS_PRECISION = 8,
    IOS_FLAGS = 24,
    IOS_BUFFER = 232,
    FLAG_HEX = 0x08,
    FLAG_OCT = 0x40,
    BUFFER_START = 4 * WORD, /* pbase() */
    BUFFER_NEXT = 5 * WORD,  /* pptr() */
    SLOT_OF_XSPUTN = 12 * WORD,
    STRING_STREAM_BYTES = 512,
    MODE_OUT = 16,
    MOST_FRAMES = 32,
    MOST_LOOKED_AT = 256
};

static value ios_of(machine *m, value stream)
{
    value table = word_at_offset(m, stream, 0);
    return sum(m, stream, word_at_offset(m, table, (uint64_t)BASE_OFFSET_IN_TABLE));
}

static value buffer_of(machine *m, value stream)
{
    return word_at_offset(m, ios_of(m, stream), IOS_BUFFER);
}

void message_add_printed(message *text, value print, value object)
{
    machine *m = text->machine;
    void *construct = dlsym(RTLD_DEFAULT, "_ZNSt7__cxx1119basic_ostringstreamIcSt11char_traitsIcE"
                                          "SaIcEEC1ESt13_Ios_Openmode");
    dlerror();
    if (!construct)
        return;
    value stream = machine_static(m, "a message's stream", STRING_STREAM_BYTES);
    machine_run_function(m, host_address(construct), (value[]){stream, constant(MODE_OUT)}, 2);
    machine_run_function(m, print, (value[]){object, stream}, 2);
    value buffer = buffer_of(m, stream), start = word_at_offset(m, buffer, BUFFER_START);
    message_add_memory(text, start, difference(m, word_at_offset(m, buffer, BUFFER_NEXT), start));
}

static bool has(const char *text, const char *part) { return text && strstr(text, part); }

/* A frame has a file and a plain name if there is debug information, and else a symbol. */
static bool is_frameworks(const sx_frame *f)
{
    return has(f->file, "gtest/") || has(f->file, "gmock/") || has(f->file, "catch2/") ||
           has(f->file, "catch.hpp") || has(f->file, "catch_amalgamated") ||
           has(f->function, "testing::") || has(f->function, "Catch::");
}

static bool prints_for_framework(const sx_frame *f)
{
    /* The last few print for themselves. */
    static const char *const parts[] = {"operator<<", "Print",      "Describe",     "stringify",
                                        "convert",    "fpToString", "CmpHelperSTR", "Floating",
                                        "FloatLE",    "DoubleLE",   "DoubleNear",   "IsSubstring"};
    for (size_t i = 0; is_frameworks(f) && i < COUNT_OF(parts); i++)
        if (has(f->function, parts[i]))
            return true;
    return false;
}

/* Unlike a report's frames, these include what was inlined from the system's headers. */
static size_t list_callers(const executor *ex, sx_frame frames[MOST_FRAMES])
{
    const call_stack *calls = &ex->state.calls;
    size_t count = 0;
    for (size_t depth = calls->frames.count; depth-- > 2 && count < MOST_FRAMES;)
        count += image_frames(ex->engine->image, calls->frames.items[depth].return_address - 1,
                              frames + count, MOST_FRAMES - count);
    return count;
}

/* For optimised code with no debug information, whose frames show nothing that was inlined. */
static bool is_googletests(machine *m, value stream)
{
    executor *ex = executor_of(m);
    if (has(machine_model_name(m), "7testing"))
        return true;
    object_id id = is_constant(stream) ? memory_object_at(executor_memory(ex), stream.bits) : 0;
    sx_frame maker = {0};
    if (id)
        image_frames(ex->engine->image, memory_object(executor_memory(ex), id)->origin, &maker, 1);
    return has(maker.function, "testing::Message");
}

/* Whether the stream carries a message. It does not if the user's code has asked for the
 * text by PrintToString(). The end of the path must be observed, to list the assumption. */
static bool is_for_message(machine *m, value stream)
{
    if (!is_observed(m) || m->path->is_doomed)
        return m->path->is_doomed;
    sx_frame frames[MOST_FRAMES];
    size_t count = list_callers(executor_of(m), frames);
    bool found = false;
    for (size_t i = 0; i < count; i++) {
        if (has(frames[i].function, "PrintToString") && i + 1 < count &&
            !is_frameworks(&frames[i + 1]))
            return false;
        found |= prints_for_framework(&frames[i]);
    }
    return found || is_googletests(m, stream);
}

static void insert_placeholder(machine *m, value stream, value placeholder)
{
    value buffer = buffer_of(m, stream);
    if (!machine_branch(m, is_zero(m, buffer)))
        machine_run_function(m, word_at_offset(m, word_at_offset(m, buffer, 0), SLOT_OF_XSPUTN),
                             (value[]){buffer, placeholder, constant(PLACEHOLDER_BYTES)}, 3);
    machine_set_result(m, stream);
}

static void print_number(machine *m, value stream, shown_style style, value number)
{
    if (is_constant(number) || !is_for_message(m, stream)) {
        machine_run_original(m);
        return;
    }
    uint64_t flags =
        machine_enumerate(m, machine_load(m, plus(m, ios_of(m, stream), IOS_FLAGS), 1));
    if (style <= SHOWN_UNSIGNED && flags & (FLAG_HEX | FLAG_OCT))
        style = flags & FLAG_HEX ? SHOWN_HEXADECIMAL : SHOWN_OCTAL;
    insert_placeholder(m, stream, placeholder_for_number(m, style, number, constant(0)));
}

static bool is_symbolic_memory(machine *m, value address, value size)
{
    if (!is_constant(address) || !is_constant(size))
        return true;
    for (uint64_t i = 0; i < size.bits && i < MOST_LOOKED_AT; i++)
        if (!is_constant(machine_load(m, plus(m, address, i), 1)))
            return true;
    return false;
}

static void print_memory(machine *m, value stream, shown_style style, value address, value size)
{
    if (is_symbolic_memory(m, address, size) && is_for_message(m, stream))
        insert_placeholder(m, stream, placeholder_for_memory(m, style, address, size));
    else
        machine_run_original(m);
}

static void insert_signed(machine *m)
{
    print_number(m, machine_argument(m, 0), SHOWN_SIGNED, machine_argument(m, 1));
}

static void insert_unsigned(machine *m)
{
    print_number(m, machine_argument(m, 0), SHOWN_UNSIGNED, machine_argument(m, 1));
}

static void insert_address(machine *m)
{
    print_number(m, machine_argument(m, 0), SHOWN_ADDRESS, machine_argument(m, 1));
}

static void print_pair(machine *m, value stream, shown_style style, value first, value second)
{
    if (is_for_message(m, stream))
        insert_placeholder(m, stream, placeholder_for_number(m, style, first, second));
    else
        machine_run_original(m);
}

/* Even a constant gets a placeholder, since libstdc++ would change the locale to print it. */
static void insert_double(machine *m)
{
    value stream = machine_argument(m, 0);
    varargs rest = varargs_after(m, 1);
    print_pair(m, stream, SHOWN_DOUBLE, next_double(&rest),
               word_at_offset(m, ios_of(m, stream), IOS_PRECISION));
}

static void insert_long_double(machine *m)
{
    varargs rest = varargs_after(m, 1);
    value real = next_long_double(&rest);
    print_pair(m, machine_argument(m, 0), SHOWN_LONG_DOUBLE, word_at_offset(m, real, 0),
               word_at_offset(m, real, WORD));
}

static void insert_text(machine *m)
{
    print_memory(m, machine_argument(m, 0), SHOWN_TEXT, machine_argument(m, 1),
                 machine_argument(m, 2));
}

/* The rest are GoogleTest's, and would branch on each character before they reach the stream. */

static void print_unsigned_char(machine *m)
{
    value code = widened(m, low_bits(m, machine_argument(m, 0), 8));
    print_number(m, machine_argument(m, 1), SHOWN_CHARACTER, code);
}

static void print_signed_char(machine *m)
{
    value code = sign_extended(m, low_bits(m, machine_argument(m, 0), 8), 8);
    print_number(m, machine_argument(m, 1), SHOWN_CHARACTER, code);
}

static void print_wide_number(machine *m)
{
    value low = machine_argument(m, 0), high = machine_argument(m, 1);
    if (is_constant(low) && is_constant(high))
        machine_run_original(m);
    else
        print_pair(m, machine_argument(m, 2), SHOWN_WIDE, low, high);
}

static void print_c_string(machine *m)
{
    value string = machine_argument(m, 0);
    if (machine_branch(m, is_zero(m, string)))
        machine_run_original(m);
    else
        print_memory(m, machine_argument(m, 1), SHOWN_QUOTED, string,
                     string_length(m, string, NARROW, NO_LIMIT));
}

static void print_std_string(machine *m)
{
    value string = machine_argument(m, 0);
    print_memory(m, machine_argument(m, 1), SHOWN_QUOTED, word_at_offset(m, string, 0),
                 word_at_offset(m, string, WORD));
}

static void print_array(machine *m)
{
    print_memory(m, machine_argument(m, 2), SHOWN_QUOTED, machine_argument(m, 0),
                 machine_argument(m, 1));
}

static void print_object(machine *m)
{
    print_memory(m, machine_argument(m, 2), SHOWN_BYTES, machine_argument(m, 0),
                 machine_argument(m, 1));
}

const model_entry stream_models_for_messages[] = {
    MODEL("_ZNSo9_M_insertIlEERSoT_", insert_signed),
    MODEL("_ZNSo9_M_insertIxEERSoT_", insert_signed),
    MODEL("_ZNSo9_M_insertImEERSoT_", insert_unsigned),
    MODEL("_ZNSo9_M_insertIyEERSoT_", insert_unsigned),
    MODEL("_ZNSo9_M_insertIPKvEERSoT_", insert_address),
    MODEL("_ZNSo9_M_insertIdEERSoT_", insert_double),
    MODEL("_ZNSo9_M_insertIeEERSoT_", insert_long_double),
    MODEL("_ZSt16__ostream_insertIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_PKS3_l",
          insert_text),
    MODEL("_ZN7testing8internal7PrintToEhPSo", print_unsigned_char),
    MODEL("_ZN7testing8internal7PrintToEaPSo", print_signed_char),
    MODEL("_ZN7testing8internal7PrintToEnPSo", print_wide_number),
    MODEL("_ZN7testing8internal7PrintToEoPSo", print_wide_number),
    MODEL("_ZN7testing8internal7PrintToEPKcPSo", print_c_string),
    MODEL("_ZN7testing8internal13PrintStringToERK" STD_STRING "PSo", print_std_string),
    MODEL("_ZN7testing8internal19UniversalPrintArrayEPKcmPSo", print_array),
    MODEL("_ZN7testing8internal20PrintBytesInObjectToEPKhmPSo", print_object),
    END_OF_MODELS,
};
