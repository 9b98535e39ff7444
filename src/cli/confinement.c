#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include "cli/confinement.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cli/complain.h"
#include "cli/files.h"
#include "cli/loaded.h"
#include "support/vector.h"

/* Every system has it, and nothing is wanted from under it. */
#define NEW_ROOT "/sys"

static bool write_setting(const char *name, const char *text)
{
    int file = open(name, O_WRONLY | O_CLOEXEC);
    bool is_written = file >= 0 && write(file, text, strlen(text)) > 0;
    if (file >= 0)
        close(file);
    return is_written;
}

static bool enter_namespaces(void)
{
    char users[64], groups[64];
    snprintf(users, sizeof users, "%u %u 1", geteuid(), geteuid());
    snprintf(groups, sizeof groups, "%u %u 1", getegid(), getegid());
    return unshare(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWNET) == 0 &&
           write_setting("/proc/self/setgroups", "deny") &&
           write_setting("/proc/self/uid_map", users) &&
           write_setting("/proc/self/gid_map", groups) &&
           mount("none", "/", "none", MS_REC | MS_PRIVATE, NULL) == 0 &&
           mount("symexe", NEW_ROOT, "tmpfs", 0, NULL) == 0;
}

static void make_folder(const char *name)
{
    char inside[PATH_MAX + sizeof NEW_ROOT + 1];
    snprintf(inside, sizeof inside, NEW_ROOT "%s/", name);
    make_folders_for(inside);
}

/* The kernel refuses this where other mounts lie below. A remount must repeat the flags. */
static bool bind_one_mount(const char *name, const char *inside)
{
    struct statvfs real;
    if (statvfs(name, &real) != 0 || mount(name, inside, "none", MS_BIND, NULL) != 0)
        return false;
    unsigned long kept = real.f_flag & (ST_NOSUID | ST_NODEV | ST_NOEXEC);
    return mount("none", inside, "none", MS_REMOUNT | MS_BIND | MS_RDONLY | kept, NULL) == 0;
}

/* A tree of mounts needs mount_setattr(), which older kernels, headers and valgrind lack. */
static bool bind_read_only(const char *name, const char *inside)
{
    enum { MOUNT_SETATTR = 442, RECURSIVE = 0x8000, READ_ONLY = 1 };
    const uint64_t attributes[4] = {READ_ONLY};
    return bind_one_mount(name, inside) ||
           (mount(name, inside, "none", MS_BIND | MS_REC, NULL) == 0 &&
            syscall(MOUNT_SETATTR, AT_FDCWD, inside, RECURSIVE, attributes, sizeof attributes) ==
                0);
}

/* Shows a real file or folder under its absolute name, which has no "..". What is not there, or
 * is shown already, is no failure. */
static bool show(const char *name)
{
    char inside[PATH_MAX + sizeof NEW_ROOT];
    snprintf(inside, sizeof inside, NEW_ROOT "%s", name);
    struct stat real, shown;
    if (stat(name, &real) != 0 ||
        (stat(inside, &shown) == 0 && shown.st_dev == real.st_dev && shown.st_ino == real.st_ino))
        return true;
    make_folders_for(inside);
    if (S_ISDIR(real.st_mode))
        mkdir(inside, S_IRWXU);
    else
        mknod(inside, S_IFREG | S_IRUSR, 0);
    return bind_read_only(name, inside);
}

static bool show_resolved(const char *name)
{
    char whole[PATH_MAX];
    return !realpath(name, whole) || show(whole);
}

static bool show_list(const char *list)
{
    bool is_shown = true;
    for (size_t length; is_shown && *(list += strspn(list, ",")); list += length) {
        char name[PATH_MAX];
        length = strcspn(list, ",");
        snprintf(name, sizeof name, "%.*s", (int)length, list);
        is_shown = show_resolved(name);
    }
    return is_shown;
}

/* A sanitizer reads the loaded objects and /proc, and may start a program to name addresses. */
static bool furnish(const char *readable, const char *working_folder)
{
    static const char *const system[] = {"/dev/null",
                                         "/dev/zero",
                                         "/dev/random",
                                         "/dev/urandom",
                                         "/etc/localtime",
                                         "/etc/ld.so.cache",
                                         "/lib",
                                         "/lib64",
                                         "/usr/lib",
                                         "/usr/lib64",
                                         "/usr/bin",
                                         "/proc",
                                         "/usr/share/zoneinfo",
                                         "/usr/share/locale"};
    static const char *const aliases[][2] = {{"/proc/self/fd/0", NEW_ROOT "/dev/stdin"},
                                             {"/proc/self/fd/1", NEW_ROOT "/dev/stdout"},
                                             {"/proc/self/fd/2", NEW_ROOT "/dev/stderr"}};
    make_folder("/tmp");
    make_folder(working_folder);
    bool is_furnished = true;
    for (size_t i = 0; is_furnished && i < COUNT_OF(system); i++)
        is_furnished = show(system[i]);
    for (size_t i = 0; is_furnished && i < COUNT_OF(aliases); i++)
        is_furnished = symlink(aliases[i][0], aliases[i][1]) == 0;
    for (const loaded_object *o = dlopen(NULL, RTLD_LAZY); is_furnished && o; o = o->l_next)
        is_furnished = show_resolved(o->l_name[0] ? o->l_name : (const char *)getauxval(AT_EXECFN));
    return is_furnished && show_list(readable);
}

#define LOAD(member) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, member))
#define ANSWER(action) BPF_STMT(BPF_RET | BPF_K, action)
#define DENY ANSWER(SECCOMP_RET_ERRNO | EACCES)
#define DENY_CALL(name) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##name, 0, 1), DENY
#define DENY_WRITING(name, flags_at)                                                               \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##name, 0, 4), LOAD(args[flags_at]),                   \
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, O_ACCMODE | O_CREAT | O_TRUNC, 0, 1), DENY,           \
        ANSWER(SECCOMP_RET_ALLOW)

static bool forbid_changes(void)
{
    enum { FIRST_OF_NEWER_CALLS = 424 }; /* whose callers fall back on the older ones */
    /* clang-format off */
    struct sock_filter rules[] = {
        LOAD(nr),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, FIRST_OF_NEWER_CALLS, 0, 1),
        ANSWER(SECCOMP_RET_ERRNO | ENOSYS),
        DENY_WRITING(open, 1), DENY_WRITING(openat, 2), DENY_CALL(creat), DENY_CALL(truncate),
        DENY_CALL(unlink), DENY_CALL(unlinkat), DENY_CALL(rmdir), DENY_CALL(mkdir),
        DENY_CALL(mkdirat), DENY_CALL(mknod), DENY_CALL(mknodat), DENY_CALL(rename),
        DENY_CALL(renameat), DENY_CALL(renameat2), DENY_CALL(link), DENY_CALL(linkat),
        DENY_CALL(symlink), DENY_CALL(symlinkat), DENY_CALL(chmod), DENY_CALL(fchmod),
        DENY_CALL(fchmodat), DENY_CALL(chown), DENY_CALL(fchown), DENY_CALL(lchown),
        DENY_CALL(fchownat), DENY_CALL(utime), DENY_CALL(utimes), DENY_CALL(futimesat),
        DENY_CALL(utimensat), DENY_CALL(setxattr), DENY_CALL(lsetxattr), DENY_CALL(fsetxattr),
        DENY_CALL(removexattr), DENY_CALL(lremovexattr), DENY_CALL(fremovexattr),
        DENY_CALL(mount), DENY_CALL(umount2), DENY_CALL(socket),
        ANSWER(SECCOMP_RET_ALLOW),
    };
    /* clang-format on */
    struct sock_fprog filter = {COUNT_OF(rules), rules};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

bool confine_process(const char *readable, bool needs_files)
{
    char folder[PATH_MAX];
    if (getcwd(folder, sizeof folder) && enter_namespaces() && furnish(readable, folder) &&
        chroot(NEW_ROOT) == 0)
        return chdir(folder) == 0 || complain("cannot enter %s: %s", folder, strerror(errno));
    const char *cause = strerror(errno);
    if (needs_files || !forbid_changes())
        return complain("--native cannot have a file system of its own here (%s); --unconfined "
                        "runs on the real one",
                        cause);
    complain("warning: --native has no file system of its own here (%s), so the call can read real "
             "files and write none",
             cause);
    return true;
}
