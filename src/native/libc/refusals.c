/* The functions at which a path gives up, unless the user allows the call. Most would do so anyway
 * at their system call; here the reason names the function, and no code runs that needs the
 * kernel's cooperation. */
#include "native/libc/call.h"
#include "native/libc/tables.h"

static void refuse(machine *m, const char *cause)
{
    if (foreign_call_is_allowed(options_of(m), machine_model_name(m)))
        foreign_call_allowed(m);
    else
        machine_give_up(m, "%s %s", machine_model_name(m), cause);
}

static void starts_thread(machine *m)
{
    refuse(m, "starts a thread, and threads are not supported");
}

static void starts_process(machine *m)
{
    refuse(m, "starts a process or a program, which is not supported");
}

static void handles_signals(machine *m)
{
    refuse(m, "deals with signals, which are not supported");
}

static void loads_code(machine *m)
{
    refuse(m, "changes or searches the loaded code, which is not supported");
}

/* The loader does all its work under this function, and glibc has it load modules of its own. */
static void enters_loader(machine *m)
{
    machine_give_up(m,
                    "the C library loads a module, as for a rare character set; make the same "
                    "call once before the run (%s)",
                    machine_model_name(m));
}

static void waits(machine *m) { refuse(m, "waits for something outside the code under test"); }

static void looks_up_name(machine *m)
{
    refuse(m, "looks up a name on the network, which is not supported");
}

static void replaces_generator(machine *m)
{
    refuse(m, "replaces a random generator's state, which is not modelled");
}

const model_entry refusal_models[] = {
    MODEL("pthread_create", starts_thread),
    MODEL("thrd_create", starts_thread),
    MODEL("clone", starts_thread),
    MODEL("fork", starts_process),
    MODEL("vfork", starts_process),
    MODEL("execl", starts_process),
    MODEL("execle", starts_process),
    MODEL("execlp", starts_process),
    MODEL("execv", starts_process),
    MODEL("execve", starts_process),
    MODEL("execvp", starts_process),
    MODEL("posix_spawn", starts_process),
    MODEL("posix_spawnp", starts_process),
    MODEL("system", starts_process),
    MODEL("popen", starts_process),
    MODEL("pthread_kill", handles_signals),
    MODEL("dlopen", loads_code),
    MODEL("dlmopen", loads_code),
    MODEL("dlclose", loads_code),
    MODEL("dlsym", loads_code),
    MODEL("_dl_catch_exception", enters_loader),
    MODEL("pause", waits),
    MODEL("gethostbyname", looks_up_name),
    MODEL("initstate", replaces_generator),
    MODEL("setstate", replaces_generator),
    MODEL("seed48", replaces_generator),
    MODEL("lcong48", replaces_generator),
    END_OF_MODELS,
};
