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

static void waits(machine *m) { refuse(m, "waits for something outside the code under test"); }

static void uses_files(machine *m) { refuse(m, "uses files, and no system call is made"); }

static void uses_network(machine *m) { refuse(m, "uses the network, and no system call is made"); }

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
    MODEL("signal", handles_signals),
    MODEL("sysv_signal", handles_signals),
    MODEL("sigaction", handles_signals),
    MODEL("sigprocmask", handles_signals),
    MODEL("pthread_sigmask", handles_signals),
    MODEL("pthread_kill", handles_signals),
    MODEL("alarm", handles_signals),
    MODEL("dlopen", loads_code),
    MODEL("dlmopen", loads_code),
    MODEL("dlclose", loads_code),
    MODEL("dlsym", loads_code),
    MODEL("pause", waits),
    MODEL("sleep", waits),
    MODEL("usleep", waits),
    MODEL("nanosleep", waits),
    MODEL("poll", waits),
    MODEL("select", waits),
    MODEL("open", uses_files),
    MODEL("openat", uses_files),
    MODEL("creat", uses_files),
    MODEL("close", uses_files),
    MODEL("read", uses_files),
    MODEL("pread", uses_files),
    MODEL("pwrite", uses_files),
    MODEL("lseek", uses_files),
    MODEL("stat", uses_files),
    MODEL("lstat", uses_files),
    MODEL("fstat", uses_files),
    MODEL("access", uses_files),
    MODEL("unlink", uses_files),
    MODEL("remove", uses_files),
    MODEL("rename", uses_files),
    MODEL("mkdir", uses_files),
    MODEL("rmdir", uses_files),
    MODEL("opendir", uses_files),
    MODEL("mkstemp", uses_files),
    MODEL("tmpfile", uses_files),
    MODEL("ioctl", uses_files),
    MODEL("fcntl", uses_files),
    MODEL("isatty", uses_files),
    MODEL("mmap", uses_files),
    MODEL("fopen", uses_files),
    MODEL("freopen", uses_files),
    MODEL("socket", uses_network),
    MODEL("connect", uses_network),
    MODEL("bind", uses_network),
    MODEL("listen", uses_network),
    MODEL("accept", uses_network),
    MODEL("send", uses_network),
    MODEL("sendto", uses_network),
    MODEL("recv", uses_network),
    MODEL("recvfrom", uses_network),
    MODEL("getaddrinfo", uses_network),
    MODEL("gethostbyname", uses_network),
    MODEL("initstate", replaces_generator),
    MODEL("setstate", replaces_generator),
    MODEL("seed48", replaces_generator),
    MODEL("lcong48", replaces_generator),
    END_OF_MODELS,
};
