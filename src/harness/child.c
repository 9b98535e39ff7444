#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include "harness/child.h"

#include <errno.h>
#include <ffi.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "explore/context.h"
#include "harness/context_engine.h"
#include "harness/exception_barrier.h"
#include "harness/real_run.h"
#include "support/fault_kind.h"
#include "support/process.h"
#include TARGET_NUMBERS

enum { SECONDS_ALLOWED = 5 };

/* Exit statuses that the code under test, or a sanitizer, is unlikely to use. */
enum { RETURNED = 231, CALLED_EXIT = 232, NOT_CONFINED = 233 };

/* After a fault that does not crash, the real call goes on into code that the engine never saw.
 * So it may only manage its memory, write to /dev/null and signal itself. AddressSanitizer asks for
 * the signal stack before each throw, and dies if that is refused. */
static bool confine(void)
{
    static const unsigned allowed[] = {
        SYS_brk,       SYS_mmap,       SYS_munmap,         SYS_mremap,       SYS_mprotect,
        SYS_futex,     SYS_write,      SYS_writev,         SYS_getpid,       SYS_gettid,
        SYS_exit,      SYS_exit_group, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_clock_gettime,
        SYS_getrandom, SYS_sigaltstack};
    const unsigned refuse = SECCOMP_RET_ERRNO | EPERM;
    struct sock_filter program[2 * COUNT_OF(allowed) + 9] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AUDIT_ARCH_OF_TARGET, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, refuse),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
    };
    struct sock_filter *next = program + 4;
    for (size_t i = 0; i < COUNT_OF(allowed); i++) {
        *next++ = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, allowed[i], 0, 1);
        *next++ = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    }
    const struct sock_filter own_signals[] = {
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_tgkill, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (unsigned)getpid(), 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, refuse),
    };
    memcpy(next, own_signals, sizeof own_signals);
    struct sock_fprog filter = {COUNT_OF(program), program};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

/* The child shares these mappings with the host, or with files, so a stray write would last. */
static bool protect_shared_mappings(const void *exempt)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    bool is_safe = maps != NULL;
    char *line = NULL;
    for (size_t room = 0; is_safe && getline(&line, &room, maps) > 0;) {
        char *rest;
        uintptr_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);
        if (rest[2] == 'w' && rest[4] == 's' && start != (uintptr_t)exempt)
            is_safe = mprotect((void *)start, end - start, PROT_READ) == 0;
    }
    free(line);
    if (maps)
        fclose(maps);
    return is_safe;
}

static void leave_on_exit(void) { _exit(CALLED_EXIT); }

static bool isolate(const void *state)
{
    if (!process_reset_signals(NULL))
        return false;
    alarm(SECONDS_ALLOWED);
    /* A failed cmocka assertion would otherwise go on to run the rest of the suite. */
    return setenv("CMOCKA_TEST_ABORT", "1", 1) == 0 && atexit(leave_on_exit) == 0 &&
           protect_shared_mappings(state) && process_close_descriptors(STDERR_FILENO + 1) &&
           confine();
}

uint8_t *child_guarded_copy(const uint8_t *bytes, size_t size, bool aligned)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), room = (size + page - 1) / page * page;
    uint8_t *area = mmap(NULL, room + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (area == MAP_FAILED || mprotect(area + page, room, PROT_READ | PROT_WRITE) != 0)
        _exit(NOT_CONFINED);
    uint8_t *start = area + page + (aligned ? 0 : room - size);
    return size ? memcpy(start, bytes, size) : start;
}

static void call_through_libffi(void *user, void *no_state)
{
    (void)no_state;
    const entry_point *function = user;
    void *first = function->user;
    dealt_bytes data = {NULL, 0};
    if (function->is_target) {
        data = real_run_deal(TARGET_INPUT, function->least, function->most);
        first = child_guarded_copy(data.bytes, data.size, false);
    }
    ffi_cif interface;
    ffi_type *types[] = {&ffi_type_pointer, &ffi_type_uint64};
    void *arguments[] = {&first, &data.size};
    if (ffi_prep_cif(&interface, FFI_DEFAULT_ABI, 1 + function->is_target, &ffi_type_void, types) !=
        FFI_OK)
        _exit(NOT_CONFINED);
    ffi_call(&interface, function->code, NULL, arguments);
}

static void run_task(void *user)
{
    const child_task *task = user;
    call_aborting_on_exception(task->run, task->user, task->state);
}

static _Noreturn void do_task(sx_context *cx, child_task task, const sx_input *input)
{
    bool called = isolate(task.state) && sx_run_native(cx, run_task, &task, input) == SX_OK;
    _exit(called ? RETURNED : NOT_CONFINED);
}

static bool run_is_over(const void *limits) { return limits_run_is_over(limits); }

/* If the run must end first, the child is killed and the result is PROCESS_RUNNING. */
static process_state await_child(const sx_context *cx, child_process *child)
{
    process_state state =
        process_await(child, &(wait_limit){UINT64_MAX, run_is_over, &cx->shared.limits});
    if (state == PROCESS_RUNNING)
        process_end(child, NULL);
    return state;
}

static _Noreturn void witness_task(sx_context *cx, child_task task, const sx_input *input,
                                   int *status)
{
    signal(SIGCHLD, SIG_DFL);
    child_process child;
    pid_t id = process_start(&child, (process_setup){0});
    if (id == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        do_task(cx, task, input);
    }
    _exit(id < 0 || waitpid(id, status, 0) < 0);
}

/* A host that ignores SIGCHLD, or reaps every child, takes the status away. The call is then made
 * again in a grandchild, whose status the child leaves in shared memory. */
static bool repeat_with_witness(sx_context *cx, child_task task, const sx_input *input, int *status)
{
    enum { UNKNOWN = -1 };
    int *told = mmap(NULL, sizeof *told, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (told == MAP_FAILED)
        return false;
    *told = UNKNOWN;
    child_process child;
    pid_t id = process_start(&child, (process_setup){0});
    if (id == 0)
        witness_task(cx, task, input, told);
    if (id > 0)
        await_child(cx, &child);
    *status = *told;
    munmap(told, sizeof *told);
    return *status != UNKNOWN;
}

/* `task.state` starts as a copy of `state`. */
static bool wait_for_task(sx_context *cx, child_task task, const void *state, const sx_input *input,
                          int *status)
{
    if (task.state_size)
        memcpy(task.state, state, task.state_size);
    child_process child;
    pid_t id =
        limits_run_is_over(&cx->shared.limits) ? -1 : process_start(&child, (process_setup){0});
    if (id == 0)
        do_task(cx, task, input);
    process_state found = id > 0 ? await_child(cx, &child) : PROCESS_RUNNING;
    if (found == PROCESS_ENDED)
        *status = child.status;
    if (found == PROCESS_GONE && task.state_size)
        memcpy(task.state, state, task.state_size);
    bool known = found == PROCESS_ENDED ||
                 (found == PROCESS_GONE && repeat_with_witness(cx, task, input, status));
    return known && !(WIFEXITED(*status) && WEXITSTATUS(*status) == NOT_CONFINED);
}

bool child_run(sx_context *cx, const child_task *task, const sx_input *input, int *status)
{
    size_t size = task->state_size;
    if (!size)
        return wait_for_task(cx, *task, NULL, input, status);
    child_task sharing = *task;
    sharing.state = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (sharing.state == MAP_FAILED)
        return false;
    bool ended = wait_for_task(cx, sharing, task->state, input, status);
    memcpy(task->state, sharing.state, size);
    munmap(sharing.state, size);
    return ended;
}

static bool always_crashes(const sx_fault *fault)
{
    static const fault_kind fatal[] = {FAULT_ABORT, FAULT_DIVISION_BY_ZERO,
                                       FAULT_DIVISION_OVERFLOW};
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        if (strcmp(fault->kind, fault_kind_name(fatal[i])) == 0)
            return true;
    return false;
}

static const char *signal_name(int number)
{
    static const char *const names[] = {
        [SIGABRT] = "SIGABRT", [SIGBUS] = "SIGBUS",   [SIGFPE] = "SIGFPE",
        [SIGILL] = "SIGILL",   [SIGSEGV] = "SIGSEGV", [SIGTRAP] = "SIGTRAP"};
    return number < (int)COUNT_OF(names) ? names[number] : NULL;
}

confirmation child_judge(const int *known, const sx_fault *fault, char *note, size_t capacity)
{
    if (!known) {
        snprintf(note, capacity, "no real call could be made in a confined child process");
        return CONFIRMATION_NONE;
    }
    int status = *known;
    if (WIFSIGNALED(status) && signal_name(WTERMSIG(status))) {
        snprintf(note, capacity, "a real call crashed with %s", signal_name(WTERMSIG(status)));
        return CONFIRMATION_PASSED;
    }
    if (WIFSIGNALED(status) && WTERMSIG(status) != SIGALRM) {
        snprintf(note, capacity, "a real call was ended by signal %d", WTERMSIG(status));
        return CONFIRMATION_NONE;
    }
    if (WIFSIGNALED(status)) {
        snprintf(note, capacity, "a real call did not end within %d seconds", SECONDS_ALLOWED);
        return CONFIRMATION_NONE;
    }
    int code = WEXITSTATUS(status);
    if (code != EXIT_SUCCESS && code != RETURNED && code != CALLED_EXIT) {
        snprintf(note, capacity, "a real call exited with status %d, as a sanitizer's report does",
                 code);
        return CONFIRMATION_NONE;
    }
    bool is_assertion = strcmp(fault->kind, fault_kind_name(FAULT_ASSERTION)) == 0;
    snprintf(note, capacity, "a real call did not crash%s",
             always_crashes(fault) ? ", though it should have"
             : is_assertion        ? ""
                                   : "; such a fault may show only under a sanitizer");
    return always_crashes(fault) ? CONFIRMATION_FAILED : CONFIRMATION_NONE;
}

confirmation child_confirm(sx_context *cx, const entry_point *function, const sx_fault *fault,
                           char *note, size_t capacity)
{
    int status = 0;
    entry_point copy = *function;
    child_task task = {.run = call_through_libffi, .user = &copy};
    bool ended = child_run(cx, &task, fault->input, &status);
    return child_judge(ended ? &status : NULL, fault, note, capacity);
}

bool child_can_repeat(const path *p, char *note, size_t capacity)
{
    if (!context_has_host_models(context_of(p->shared)) && engine_path_is_repeatable(p))
        return true;
    snprintf(note, capacity, "not tried by a real call, which would meet the outside world");
    return false;
}
