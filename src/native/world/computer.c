/* What a program asks about the machine that it runs on. The answers are those of one small
 * machine, so that a verdict does not depend on the host, and each is listed as an assumption. */
#include "native/world/descriptors.h"

#include <limits.h>
#include <linux/magic.h>
#include <stddef.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/statfs.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>

#include "native/layout.h"
#include "native/world/names.h"

enum { UNIT_BYTES = 4096, UNITS = 1 << 20, MOST_FILES = 1024, STACK_LIMIT = 8 << 20 };

static value answer_with(machine *m, value to, const void *record, size_t size, const char *premise)
{
    note_premise(m, premise);
    machine_check_access(m, to, constant(size), USE_WRITE);
    for (size_t i = 0; i < size; i++)
        machine_store(m, plus(m, to, i), 1, constant(((const uint8_t *)record)[i]));
    return SUCCESS;
}

static value call_uname(machine *m, const value *a)
{
    struct utsname names = {0};
    uname(&names);
    struct utsname told = {.sysname = "Linux",
                           .nodename = "localhost",
                           .release = "6.1.0",
                           .version = "#1",
                           .domainname = "(none)"};
    memcpy(told.machine, names.machine, sizeof told.machine);
    return answer_with(m, a[0], &told, sizeof told,
                       "the machine is called localhost, and runs Linux 6.1.0");
}

static value call_sysinfo(machine *m, const value *a)
{
    static const struct sysinfo told = {
        .uptime = 1, .totalram = UNITS, .freeram = UNITS, .procs = 1, .mem_unit = UNIT_BYTES};
    return answer_with(m, a[0], &told, sizeof told, "the machine is idle, with 4 GiB of memory");
}

static void require_own_process(machine *m, value process)
{
    if (!machine_branch(m, equals(m, 32, low_bits(m, process, 32), 0)))
        machine_give_up(m, "asking about a process by its number is not modelled");
}

static value call_sched_getaffinity(machine *m, const value *a)
{
    const uint64_t first_alone = 1;
    require_own_process(m, a[0]);
    unsigned room = (unsigned)selector(m, a[1]);
    if (!room || room % WORD_BYTES)
        return failure(EINVAL);
    answer_with(m, a[2], &first_alone, sizeof first_alone, "the machine has one processor");
    return constant(sizeof first_alone);
}

static value call_getgroups(machine *m, const value *a)
{
    note_premise(m, "the user is in no group but its own");
    return selector(m, a[0]) < 0 ? failure(EINVAL) : constant(0);
}

/* Nothing would enforce another limit, so only these can be set. */
static value call_prlimit(machine *m, const value *a)
{
    require_own_process(m, a[0]);
    int resource = selector(m, a[1]);
    if (resource < 0 || resource >= RLIM_NLIMITS)
        return failure(EINVAL);
    rlim_t most = resource == RLIMIT_NOFILE  ? MOST_FILES
                  : resource == RLIMIT_STACK ? STACK_LIMIT
                  : resource == RLIMIT_CORE  ? 0
                                             : RLIM_INFINITY;
    for (size_t at = 0; !is_null(m, a[2]) && at < sizeof(struct rlimit); at += WORD_BYTES)
        if (!machine_branch(m, equals(m, 64, machine_load(m, plus(m, a[2], at), WORD_BYTES), most)))
            machine_give_up(m, "changing the limit on a resource is not modelled");
    if (is_null(m, a[3]))
        return SUCCESS;
    return answer_with(m, a[3], &(struct rlimit){most, most}, sizeof(struct rlimit),
                       "the only limits on resources are 1,024 descriptors, 8 MiB of stack and no "
                       "core file");
}

static value describe_file_system(machine *m, value to)
{
    enum { FLAGS_ARE_VALID = 0x20 };
    static const struct statfs told = {.f_type = TMPFS_MAGIC,
                                       .f_bsize = UNIT_BYTES,
                                       .f_frsize = UNIT_BYTES,
                                       .f_blocks = UNITS,
                                       .f_bfree = UNITS,
                                       .f_bavail = UNITS,
                                       .f_files = UNITS,
                                       .f_ffree = UNITS,
                                       .f_namelen = NAME_MAX,
                                       .f_flags = FLAGS_ARE_VALID};
    return answer_with(m, to, &told, sizeof told, "all files are in one tmpfs, with 4 GiB free");
}

static value call_statfs(machine *m, const value *a)
{
    place p = find_place(m, WORKING_FOLDER, a[0], TO_USE);
    return p.error ? failure(p.error) : describe_file_system(m, a[1]);
}

static value call_fstatfs(machine *m, const value *a)
{
    return node_of(m, a[0]) ? describe_file_system(m, a[1]) : failure(EBADF);
}

static value lack_attributes(machine *m, int error)
{
    note_premise(m, "the file system has no extended attributes");
    return failure(error ? error : ENOTSUP);
}

static value attributes_of_name(machine *m, const value *a)
{
    return lack_attributes(m, find_place(m, WORKING_FOLDER, a[0], TO_USE).error);
}

static value attributes_of_descriptor(machine *m, const value *a)
{
    return lack_attributes(m, node_of(m, a[0]) ? 0 : EBADF);
}

/* gnulib's handler of stack overflows asks this when it finds no /proc, and copes. */
static value call_mincore(machine *m, const value *a)
{
    (void)a;
    note_premise(m, "the kernel has no mincore");
    return failure(ENOSYS);
}

#define ATTRIBUTE_CALLS(name)                                                                      \
    CALL(name, attributes_of_name), CALL(l##name, attributes_of_name),                             \
        CALL(f##name, attributes_of_descriptor)

const system_call_entry computer_calls[] = {
    CALL(uname, call_uname),
    CALL(sysinfo, call_sysinfo),
    CALL(sched_getaffinity, call_sched_getaffinity),
    CALL(getgroups, call_getgroups),
    CALL(prlimit64, call_prlimit),
    CALL(statfs, call_statfs),
    CALL(fstatfs, call_fstatfs),
    CALL(mincore, call_mincore),
    ATTRIBUTE_CALLS(getxattr),
    ATTRIBUTE_CALLS(setxattr),
    ATTRIBUTE_CALLS(listxattr),
    ATTRIBUTE_CALLS(removexattr),
    END_OF_CALLS,
};
