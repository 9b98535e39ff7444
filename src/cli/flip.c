#include "cli/flip.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "fuzzers/seeds.h"

/* A signal that comes just before a wait is noticed after this long. */
enum { LONGEST_WAIT_MILLISECONDS = 500 };

enum { MOST_NAMED_FAULTS = 256, EVENT_BYTES = 4096 };

typedef struct {
    sx_context *context;
    const arguments *arguments;
    sx_target *target;
    uint64_t seeds, added;
    bool failed;
    uint64_t faults[MOST_NAMED_FAULTS]; /* those that have been printed */
    size_t fault_count;
} flipping;

static sx_context *running;
static volatile sig_atomic_t stopping;

static void stop(int number)
{
    (void)number;
    stopping = 1;
    sx_interrupt(running); /* NOLINT(bugprone-signal-handler): it is documented as safe */
}

static bool goes_on(const flipping *f) { return !stopping && !f->failed; }

static void fail(flipping *f, const char *action, const char *name)
{
    if (!f->failed)
        complain("cannot %s %s: %s", action, name, strerror(errno));
    f->failed = true;
}

static bool join(flipping *f, const char *name, char file[PATH_MAX])
{
    if (snprintf(file, PATH_MAX, "%s/%s", f->arguments->corpus, name) < PATH_MAX)
        return true;
    errno = ENAMETOOLONG;
    fail(f, "use", name);
    return false;
}

/* The same bytes get the same name, so they are never added twice. */
static bool name_file(flipping *f, const uint8_t *bytes, size_t size, char file[PATH_MAX])
{
    char name[sizeof "symexe-" + 16];
    snprintf(name, sizeof name, "symexe-%016" PRIx64, sxf_seed_hash(bytes, size));
    return join(f, name, file);
}

static void add_file(flipping *f, const sx_input *input, char file[PATH_MAX])
{
    size_t size;
    const uint8_t *bytes = sx_input_find(input, "data", &size);
    if (!name_file(f, bytes, size, file) || access(file, F_OK) == 0)
        return;
    sx_input *data = sx_input_from_bytes(f->context, bytes, size);
    if (data && sx_input_save(data, file) == SX_OK)
        f->added++;
    else if (data)
        fail(f, "write", file);
    sx_input_free(data);
}

static void add_input(const sx_input *input, void *user)
{
    flipping *f = user;
    size_t size;
    char file[PATH_MAX];
    sx_input_bytes(input, &size);
    if (size >= f->arguments->least)
        add_file(f, input, file);
}

static uint64_t hash_text(const char *text)
{
    return text ? sxf_seed_hash((const uint8_t *)text, strlen(text)) : 0;
}

/* Many seeds meet the same fault. */
static bool is_news(flipping *f, const sx_fault *fault)
{
    uint64_t key = hash_text(fault->kind) + 3 * hash_text(fault->function) + fault->line;
    for (size_t i = 0; i < f->fault_count; i++)
        if (f->faults[i] == key)
            return false;
    if (f->fault_count < MOST_NAMED_FAULTS)
        f->faults[f->fault_count++] = key;
    return true;
}

static void print_fault(const sx_fault *fault, void *user)
{
    flipping *f = user;
    char file[PATH_MAX];
    if (!is_news(f, fault))
        return;
    add_file(f, fault->input, file);
    printf("%s in %s", fault->kind, fault->function ? fault->function : "an unnamed function");
    if (fault->file)
        printf(" at %s:%u", fault->file, fault->line);
    printf(": %s\n  input: %s\n", fault->message, file);
    fflush(stdout);
}

static void flip_seed(flipping *f, const seed *s)
{
    const arguments *a = f->arguments;
    size_t most = a->has_size ? a->most : sxf_seed_reach(s->size, LONGEST_SEED);
    f->seeds++;
    for (unsigned attempt = 0; attempt < MOST_ATTEMPTS && goes_on(f); attempt++) {
        f->failed |= sx_flip_target(f->context, f->target, s->bytes, s->size, most) == SX_INVALID;
        if (sx_error(f->context) != SX_OK)
            complain("%s", cause_of(f->context));
        if (!sxf_seed_was_postponed(sx_get_report(f->context)))
            break;
    }
}

/* Hidden files are a fuzzer's state, or still being written. Fuzzers also delete their files. */
static void flip_file(flipping *f, const char *name)
{
    char file[PATH_MAX];
    if (name[0] == '.' || !goes_on(f) || !join(f, name, file))
        return;
    seed *s = sxf_seed_of_file(file);
    if (s)
        flip_seed(f, s);
    else if (errno != ENOENT && errno != EINVAL)
        complain("skipped %s: %s", file, strerror(errno));
    free(s);
}

/* Lists the folder first, so that the new files are no part of this pass. */
static void flip_folder(flipping *f)
{
    struct dirent **entries;
    int count = scandir(f->arguments->corpus, &entries, NULL, alphasort);
    if (count < 0) {
        fail(f, "read", f->arguments->corpus);
        return;
    }
    for (int i = 0; i < count; i++) {
        flip_file(f, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    if (f->seeds == 0 && goes_on(f))
        flip_seed(f, &(seed){.size = 0});
}

static void handle_event(flipping *f, const struct inotify_event *event)
{
    if (event->mask & IN_Q_OVERFLOW) {
        flip_folder(f);
    } else if (event->mask & (IN_IGNORED | IN_MOVE_SELF)) {
        errno = ENOENT;
        fail(f, "watch", f->arguments->corpus);
    } else if (event->len) {
        flip_file(f, event->name);
    }
}

static void await_events(flipping *f, int watcher)
{
    _Alignas(struct inotify_event) char events[EVENT_BYTES];
    poll(&(struct pollfd){.fd = watcher, .events = POLLIN}, 1, LONGEST_WAIT_MILLISECONDS);
    ssize_t size = read(watcher, events, sizeof events);
    if (size < 0 && errno != EAGAIN && errno != EINTR)
        fail(f, "watch", f->arguments->corpus);
    for (ssize_t at = 0; at < size;) {
        const struct inotify_event *event = (const struct inotify_event *)(events + at);
        handle_event(f, event);
        at += (ssize_t)(sizeof *event + event->len);
    }
}

/* The watch starts before the first pass, so no file slips between them. */
static void watch_folder(flipping *f)
{
    uint32_t arrivals = IN_CLOSE_WRITE | IN_MOVED_TO | IN_MOVE_SELF | IN_ONLYDIR;
    int watcher = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (watcher < 0 || inotify_add_watch(watcher, f->arguments->corpus, arrivals) < 0)
        fail(f, "watch", f->arguments->corpus);
    else
        flip_folder(f);
    while (goes_on(f))
        await_events(f, watcher);
    if (watcher >= 0)
        close(watcher);
}

int flip_corpus(sx_context *cx, const arguments *a, sx_target *target)
{
    flipping f = {.context = cx, .arguments = a, .target = target};
    sx_set_callbacks(cx, &(sx_callbacks){.size = sizeof(sx_callbacks),
                                         .user = &f,
                                         .on_input = add_input,
                                         .on_fault = print_fault});
    running = cx;
    struct sigaction action = {.sa_handler = stop, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);

    if (a->watches)
        watch_folder(&f);
    else
        flip_folder(&f);
    running = NULL;
    sx_set_callbacks(cx, NULL);
    if (f.failed)
        return EXIT_ERROR;
    printf("seeds flipped: %" PRIu64 ", inputs added: %" PRIu64 "\n", f.seeds, f.added);
    return f.fault_count ? EXIT_REFUTED : EXIT_PROVED;
}
