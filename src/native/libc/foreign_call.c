#include "native/image/gnu.h"

#include "native/libc/foreign_call.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/lib-names.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "expr/host_floats.h"
#include "native/libc/scan.h"
#include "native/varargs.h"
#include "support/hash.h"

enum { LARGEST_BUFFER = 1 << 20, COPY_ALIGNMENT = 16 };

static bool is_pointer(const parameter_type *type) { return type->ffi == &ffi_type_pointer; }

static size_t aligned(size_t size) { return (size + COPY_ALIGNMENT - 1) & -(size_t)COPY_ALIGNMENT; }

static uint64_t pin_argument(machine *m, value x)
{
    if (is_constant(x))
        return x.bits;
    char reason[160];
    snprintf(reason, sizeof reason, "a symbolic argument of %.64s was pinned",
             machine_model_name(m));
    return machine_pin(m, x, reason);
}

static void take_arguments(machine *m, foreign_call *call)
{
    varargs source = varargs_after(m, 0);
    for (size_t i = 0; i < call->signature.count; i++) {
        const parameter_type *type = call->signature.parameters[i].type;
        value x = type->passing == PASS_FLOAT ? next_double(&source) : next_integer(&source);
        uint64_t bits = is_pointer(type) ? !machine_branch(m, is_zero(m, x))
                                         : pin_argument(m, low_bits(m, x, 8 * type->ffi->size));
        call->arguments[i] = (foreign_argument){.original = x, .bits = bits};
    }
}

static size_t size_of_copy(machine *m, const foreign_call *call, size_t index)
{
    const parameter *p = &call->signature.parameters[index];
    const foreign_argument *argument = &call->arguments[index];
    if (!is_pointer(p->type) || !argument->bits)
        return 0;
    uint64_t size = p->size_is_index ? call->arguments[p->size].bits : p->size;
    if (p->type->passing == PASS_STRING)
        size = pin_argument(m, string_length(m, argument->original, NARROW, NO_LIMIT)) + 1;
    machine_check_access(m, argument->original, constant(size),
                         p->type->traits & TYPE_WRITTEN ? USE_WRITE : USE_READ);
    if (size > LARGEST_BUFFER)
        machine_give_up(m, "an argument of %s is too large to copy", machine_model_name(m));
    return size;
}

/* The engine sends an import from the run-time libraries to a stub, which no module holds. */
static uint64_t real_function(machine *m)
{
    Dl_info module;
    if (dladdr((const void *)cpu_of(m)->pc, &module))
        return cpu_of(m)->pc;
    void *found = dlsym(RTLD_DEFAULT, machine_model_name(m));
    void *private_libm = found ? NULL : dlopen(LIBM_SO, RTLD_LAZY | RTLD_NOLOAD);
    if (private_libm) {
        found = dlsym(private_libm, machine_model_name(m));
        dlclose(private_libm);
    }
    if (!found)
        machine_give_up(m, "nothing defines the function %s", machine_model_name(m));
    return (uintptr_t)found;
}

void foreign_call_prepare(machine *m, const char *signature_text, foreign_call *out)
{
    if (!signature_parse(signature_text, &out->signature))
        machine_give_up(m, "the signature of %s in allow-calls is not like i32(str,out(@3),u64)",
                        machine_model_name(m));
    require_host_float_mode(m);
    out->function = real_function(m);
    take_arguments(m, out);
    size_t used = 0;
    for (size_t i = 0; i < out->signature.count; i++) {
        out->arguments[i].offset = used;
        out->arguments[i].size = size_of_copy(m, out, i);
        used += aligned(out->arguments[i].size);
    }
    out->returned_offset = used;
    out->outcome_size =
        sizeof *out->outcome + used +
        (out->signature.result->passing == PASS_STRING ? LONGEST_RETURNED_STRING : 0);
    out->outcome = memset(machine_scratch(m, out->outcome_size), 0, out->outcome_size);
    for (size_t i = 0; i < out->signature.count; i++) {
        const foreign_argument *argument = &out->arguments[i];
        for (size_t k = 0;
             out->signature.parameters[i].type->traits & TYPE_READ && k < argument->size; k++)
            out->outcome->bytes[argument->offset + k] =
                (uint8_t)pin_argument(m, machine_load(m, plus(m, argument->original, k), 1));
    }
}

/* A string result becomes 0 for null, or else one more than its offset among the copies. */
static uint64_t keep_string(foreign_call *call, const char *returned)
{
    uint8_t *bytes = call->outcome->bytes;
    if (!returned)
        return 0;
    uintptr_t offset = (uintptr_t)returned - (uintptr_t)bytes;
    if (offset < call->returned_offset)
        return offset + 1;
    memcpy(bytes + call->returned_offset, returned,
           strnlen(returned, LONGEST_RETURNED_STRING - 1) + 1);
    return call->returned_offset + 1;
}

bool foreign_call_perform(foreign_call *call)
{
    const signature *s = &call->signature;
    ffi_type *types[MOST_PARAMETERS];
    uint64_t words[MOST_PARAMETERS];
    void *places[MOST_PARAMETERS];
    for (size_t i = 0; i < s->count; i++) {
        const foreign_argument *argument = &call->arguments[i];
        bool copied = is_pointer(s->parameters[i].type) && argument->bits;
        types[i] = s->parameters[i].type->ffi;
        words[i] = copied ? (uintptr_t)(call->outcome->bytes + argument->offset) : argument->bits;
        places[i] = &words[i];
    }
    ffi_cif interface;
    if (ffi_prep_cif(&interface, FFI_DEFAULT_ABI, (unsigned)s->count, s->result->ffi, types) !=
        FFI_OK)
        return false;
    int host_error = errno;
    errno = 0;
    fexcept_t host_flags = host_float_flags_begin();
    ffi_call(&interface, FFI_FN(call->function), &call->outcome->result, places);
    call->outcome->error = errno;
    call->outcome->raised = host_float_flags_end(host_flags);
    errno = host_error;
    if (s->result->passing == PASS_STRING)
        call->outcome->result = keep_string(call, (const char *)call->outcome->result);
    return true;
}

static value returned_string(machine *m, const foreign_call *call)
{
    if (call->outcome->result == 0)
        return constant(0);
    size_t offset = call->outcome->result - 1;
    for (size_t i = 0; i < call->signature.count; i++) {
        const foreign_argument *argument = &call->arguments[i];
        if (offset - argument->offset < aligned(argument->size))
            return plus(m, argument->original, offset - argument->offset);
    }
    const char *text = (const char *)call->outcome->bytes + call->returned_offset;
    size_t size = strnlen(text, LONGEST_RETURNED_STRING) + 1;
    if (size > LONGEST_RETURNED_STRING)
        machine_give_up(m, "%s returned too long a string", machine_model_name(m));
    char name[48]; /* each text has a place of its own, so that earlier results stay valid */
    snprintf(name, sizeof name, "returned string %016" PRIx64, hash_string(text));
    value copy = call->signature.result->traits & TYPE_OWNED
                     ? machine_allocate(m, constant(size), false)
                     : machine_static(m, name, size);
    store_bytes(m, copy, text, size);
    return copy;
}

void foreign_call_deliver(machine *m, const foreign_call *call)
{
    const call_outcome *outcome = call->outcome;
    for (size_t i = 0; i < call->signature.count; i++) {
        const foreign_argument *argument = &call->arguments[i];
        if (call->signature.parameters[i].type->traits & TYPE_WRITTEN)
            store_bytes(m, argument->original, outcome->bytes + argument->offset, argument->size);
    }
    set_errno_if(m, constant(outcome->error != 0), (int)outcome->error);
    cpu_raise_float_flags(m, constant(outcome->raised));
    passing result = call->signature.result->passing;
    if (result == PASS_FLOAT)
        abi_set_float_result(m, constant(outcome->result));
    else if (result == PASS_STRING)
        machine_set_result(m, returned_string(m, call));
    else if (result == PASS_INTEGER)
        machine_set_result(m, constant(outcome->result));
}
