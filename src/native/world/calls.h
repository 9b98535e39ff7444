/* The system calls that the path's own world answers, by family. */
#ifndef NATIVE_WORLD_CALLS_H
#define NATIVE_WORLD_CALLS_H

#include "native/image/gnu.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>

#include "native/world/tables.h"

/* Returns what the kernel would, of 64 bits. A failure is always a constant. */
typedef value system_call(machine *m, const value *arguments);

typedef struct {
    system_call *answer;
    unsigned number;
    /* It is the older form of that call, which lacks the first argument, a folder's descriptor. */
    bool starts_in_working_folder;
} system_call_entry;

/* clang-format off */
#define CALL(name, answer) {answer, SYS_##name, false}
#define CALL_WITHOUT_FOLDER(name, answer) {answer, SYS_##name, true}
#define END_OF_CALLS {NULL, 0, false}
/* clang-format on */

extern const system_call_entry computer_calls[], descriptor_calls[], epoll_calls[], folder_calls[],
    mapping_calls[], naming_calls[], signal_calls[], sleeping_calls[], socket_calls[],
    status_calls[], transfer_calls[], waiting_calls[];

#define SUCCESS constant(0)
#define WORKING_FOLDER constant((uint64_t)AT_FDCWD)

static inline value failure(int error) { return constant(-(uint64_t)error); }

static inline bool is_failure(value result)
{
    enum { LAST_ERROR = 4095 };
    return is_constant(result) && result.bits >= -(uint64_t)LAST_ERROR;
}

/* An argument of type int that selects what a call does. */
static inline int selector(machine *m, value argument)
{
    return (int)machine_pin(m, low_bits(m, argument, 32), "the flags of a system call were pinned");
}

static inline bool is_null(machine *m, value pointer)
{
    return machine_branch(m, is_zero(m, pointer));
}

/* Whether the C library makes the call for its own purposes, and not the user's code through it. */
bool is_for_c_library(machine *m);

/* Lists something that the world takes for granted and that a user could have declared otherwise.
 * Under "strict" it is a gap. */
void note_premise(machine *m, const char *premise);

#endif
