/* What the functions of contract.h do in a real call, which is next to nothing. */
#define SYMEXE_NO_NDEBUG_WARNING
#include <symexe/contract.h>

#include "harness/real_run.h"

DISTINCT bool sx_can_read(const volatile void *pointer, size_t size) { return pointer || !size; }
DISTINCT bool sx_can_write(const volatile void *pointer, size_t size) { return pointer || !size; }
DISTINCT bool sx_same_object(const volatile void *a, const volatile void *b) { return a && b; }

DISTINCT bool sx_overlap(const volatile void *a, size_t a_size, const volatile void *b,
                         size_t b_size)
{
    uintptr_t distance = (uintptr_t)b - (uintptr_t)a;
    return a_size && b_size && (distance < a_size || -distance < b_size);
}

DISTINCT unsigned sx_contract_begin_(sx_function function, const char *name, const char *own_name)
{
    (void)function, (void)name, (void)own_name;
    return 0;
}

/* The copies keep these apart from other functions that do nothing. */
DISTINCT void sx_contract_end_(const unsigned *call)
{
    const unsigned *volatile ended = call;
    (void)ended;
}

DISTINCT void sx_contract_clause_(unsigned call, int kind, const char *text, bool holds)
{
    volatile bool held = holds;
    (void)call, (void)kind, (void)text, (void)held;
}

DISTINCT void sx_contract_range_(unsigned call, int kind, const char *text,
                                 const volatile void *pointer, size_t size)
{
    volatile size_t bytes = size;
    (void)call, (void)kind, (void)text, (void)pointer, (void)bytes;
}

DISTINCT sx_function sx_contract_body_(unsigned call, sx_function body, size_t result_size,
                                       int result_kind)
{
    (void)call, (void)result_size, (void)result_kind;
    return body;
}

/* An input that refutes the contract has arguments that only the engine can pass. */
DISTINCT void sx_contract_adopt_(sx_function function, const char *name, bool proves)
{
    char input[MESSAGE_BYTES];
    (void)function;
    snprintf(input, sizeof input, PROVING_INPUT, name ? name : "");
    if (proves)
        sx_given(!sx_any_bool(input));
}

DISTINCT bool sx_invariant_begin_(void)
{
    volatile bool is_evaluated = false;
    return is_evaluated;
}

DISTINCT void sx_invariant_end_(bool holds)
{
    volatile bool held = holds;
    (void)held;
}
