#include "trace.h"

#include <link.h>
#include <signal.h>
#include <ucontext.h>

enum { TRAP_FLAG = 0x100 };

static uintptr_t code_start, code_size;
static volatile trace seen;
static volatile sig_atomic_t stepping;

static int find_code(struct dl_phdr_info *module, size_t size, void *library)
{
    (void)size;
    for (size_t i = 0; strstr(module->dlpi_name, library) && i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X) {
            code_start = module->dlpi_addr + segment->p_vaddr;
            code_size = segment->p_memsz;
        }
    }
    return 0;
}

/* While its trap flag is set, the processor raises SIGTRAP after each instruction. */
static void on_step(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    registers[REG_EFL] = (registers[REG_EFL] & ~TRAP_FLAG) | (stepping ? TRAP_FLAG : 0);
    uintptr_t offset = (uintptr_t)registers[REG_RIP] - code_start;
    if (offset < code_size) {
        seen.steps++;
        seen.hash = digest_number(seen.hash, offset);
    }
}

trace trace_parser(const parser *p, const char *text, size_t size)
{
    dl_iterate_phdr(find_code, (void *)p->library);
    /* A first call binds the library's imports, which takes steps that later calls do not. */
    p->digest(text, size);

    struct sigaction handler = {.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, earlier;
    sigaction(SIGTRAP, &handler, &earlier);
    seen.steps = seen.hash = 0;
    stepping = 1;
    raise(SIGTRAP);
    p->digest(text, size);
    stepping = 0;
    sigaction(SIGTRAP, &earlier, NULL);
    return seen;
}
