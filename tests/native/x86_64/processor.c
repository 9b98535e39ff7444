#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include "processor.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>

#include "common/unit.h"

enum { PAGE = 4096 };

unsigned window_bytes = SMALL_WINDOW;
static uint8_t *pages;
static sigjmp_buf on_signal;
static volatile sig_atomic_t running;

/* The assembly below knows these by name, and the snapshot by its offsets. */
snapshot live_state;
uint64_t own_stack;
void *entry_point;
bool has_avx;
void enter_instruction(void);
void fell_through(void);
void landed(void);

_Static_assert(offsetof(snapshot, vectors) == 128 && offsetof(snapshot, rflags) == 640 &&
                   offsetof(snapshot, mxcsr) == 648 && offsetof(snapshot, x87) == 652 &&
                   offsetof(snapshot, jumped) == 760,
               "the offsets in the assembly");

/* clang-format off */
#define EACH_REGISTER(text)                                                                        \
    ".set at, 0\n"                                                                                 \
    ".irp r, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15\n"       \
    text "\n.set at, at + 8\n.endr\n"
#define EACH_VECTOR(text)                                                                          \
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n" text "\n.endr\n"
#define WITH_AVX(text) "cmpb $0, has_avx(%rip)\n je 1f\n" text "1:\n"

__asm__(".pushsection .text\n"
        ".globl enter_instruction, fell_through, landed\n"
        "enter_instruction:\n"
        ".irp r, rbx, rbp, r12, r13, r14, r15\n push %\\r\n .endr\n"
        "push %rax\n"
        "stmxcsr (%rsp)\n"
        "mov %rsp, own_stack(%rip)\n"
        "ldmxcsr live_state + 648(%rip)\n"
        "frstor live_state + 652(%rip)\n"
        EACH_VECTOR("movdqu live_state + 128 + 32 * \\n(%rip), %xmm\\n")
        WITH_AVX(EACH_VECTOR("vmovdqu live_state + 128 + 32 * \\n(%rip), %ymm\\n"))
        "pushq live_state + 640(%rip)\n"
        "popfq\n"
        EACH_REGISTER("mov live_state + at(%rip), %\\r")
        "jmp *entry_point(%rip)\n"
        "landed:\n"
        "movb $1, live_state + 760(%rip)\n"
        "fell_through:\n"
        EACH_REGISTER("mov %\\r, live_state + at(%rip)")
        EACH_VECTOR("movdqu %xmm\\n, live_state + 128 + 32 * \\n(%rip)")
        "mov own_stack(%rip), %rsp\n"
        "pushfq\n"
        "popq live_state + 640(%rip)\n"
        "cld\n"
        WITH_AVX(EACH_VECTOR("vmovdqu %ymm\\n, live_state + 128 + 32 * \\n(%rip)") "vzeroupper\n")
        "fnsave live_state + 652(%rip)\n"
        "stmxcsr live_state + 648(%rip)\n"
        "ldmxcsr (%rsp)\n"
        "pop %rax\n"
        ".irp r, r15, r14, r13, r12, rbp, rbx\n pop %\\r\n .endr\n"
        "ret\n"
        ".popsection\n");
/* clang-format on */

/* A signal from anywhere else is a crash, and recurs once this returns. */
static void leave_instruction(int number)
{
    if (running)
        siglongjmp(on_signal, number);
    signal(number, SIG_DFL);
}

void processor_start(void)
{
    if (pages)
        return;
    pages = mmap(NULL, 2 * (size_t)PAGE, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
    assert_ptr_not_equal(pages, MAP_FAILED);
    entry_point = pages;
    has_avx = __builtin_cpu_supports("avx");
}

uint64_t code_address(void) { return (uintptr_t)pages; }
uint64_t window_address(void) { return code_address() + PAGE; }

uint64_t thread_base(void)
{
    uint64_t base;
    __asm__("mov %%fs:0, %0" : "=r"(base));
    return base;
}

static void write_jump(uint8_t *at, void (*to)(void))
{
    static const uint8_t through_next_word[] = {0xff, 0x25, 0, 0, 0, 0};
    memcpy(at, through_next_word, sizeof through_next_word);
    memcpy(at + sizeof through_next_word, &to, sizeof to);
}

void processor_load(const uint8_t *code, size_t length)
{
    assert_int_equal(mprotect(pages, PAGE, PROT_READ | PROT_WRITE), 0);
    memcpy(pages, code, length);
    write_jump(pages + length, fell_through);
    write_jump(pages + LANDING_OFFSET, landed);
    assert_int_equal(mprotect(pages, PAGE, PROT_READ | PROT_EXEC), 0);
}

void processor_catch_signals(void)
{
    static uint8_t signal_stack[1 << 16];
    static const int numbers[] = {SIGFPE, SIGILL, SIGSEGV, SIGBUS, SIGTRAP};
    stack_t stack;
    assert_int_equal(sigaltstack(NULL, &stack), 0);
    if (stack.ss_flags & SS_DISABLE) {
        stack = (stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack};
        assert_int_equal(sigaltstack(&stack, NULL), 0);
    }
    struct sigaction action = {.sa_handler = leave_instruction,
                               .sa_flags = SA_ONSTACK | SA_NODEFER};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        assert_int_equal(sigaction(numbers[i], &action, NULL), 0);
}

int processor_run(snapshot *state)
{
    live_state = *state;
    memcpy(pages + PAGE, state->memory, window_bytes);
    int number = sigsetjmp(on_signal, 0);
    if (number == 0) {
        running = true;
        enter_instruction();
        *state = live_state;
        memcpy(state->memory, pages + PAGE, window_bytes);
    }
    running = false;
    return number;
}
