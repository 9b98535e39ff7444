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

#include "fuzzers/agenda.h"
#include "fuzzers/tally.h"

/* A signal that comes just before a wait is noticed after this long. */
enum { LONGEST_WAIT_MILLISECONDS = 500 };

#define OWN_PREFIX "symexe-"

enum { MOST_NAMED_FAULTS = 256, EVENT_BYTES = 4096 };

typedef struct {
    sx_context *context;
    const arguments *arguments;
    sx_target *target;
    uint64_t seeds, added;
    tally tally;
    agenda *agenda; /* with --watch */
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
    char name[sizeof OWN_PREFIX + 16];
    snprintf(name, sizeof name, OWN_PREFIX "%016" PRIx64, sxf_seed_hash(bytes, size));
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
    const uint8_t *bytes = sx_input_bytes(input, &size);
    if (size < f->arguments->least)
        return;
    add_file(f, input, file);
    if (f->agenda)
        sxf_agenda_add_solved(f->agenda, bytes, size);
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

static const sx_report *make_attempt(flipping *f, const seed *s)
{
    const arguments *a = f->arguments;
    size_t most = a->has_size ? a->most : sxf_seed_reach(s->size, LONGEST_SEED);
    f->seeds += !s->attempts;
    f->failed |= sx_flip_target(f->context, f->target, s->bytes, s->size, most) == SX_INVALID;
    if (sx_error(f->context) != SX_OK)
        complain("%s", cause_of(f->context));
    const sx_report *report = sx_get_report(f->context);
    sxf_tally_add(&f->tally, report, s->size < most ? s->size : most);
    return report;
}

/* A watcher's own files are on its agenda already, in a better order than that of their arrival. */
static void flip_seed(flipping *f, seed *s)
{
    uint64_t hash = sxf_seed_hash(s->bytes, s->size);
    if (f->agenda && (sxf_agenda_has_mark(f->agenda, hash, MARK_SOLVED_FOR) ||
                      sxf_agenda_has_mark(f->agenda, hash, MARK_OFFERED) ||
                      sxf_agenda_offer(f->agenda, s->bytes, s->size, hash, FRONTIER)))
        return;
    if (f->agenda) /* which is full, and has set this for its last turn */
        sx_set_option(f->context, "flip.trace-time", "unlimited");
    while (sxf_seed_deserves_more(s, make_attempt(f, s)) && goes_on(f))
        ;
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
    if (f->seeds == 0 && goes_on(f) && (!f->agenda || sxf_agenda_is_empty(f->agenda)))
        flip_seed(f, &(seed){.size = 0});
}

/* Saves reading it. */
static bool is_own_file(const flipping *f, const char *name)
{
    return strncmp(name, OWN_PREFIX, strlen(OWN_PREFIX)) == 0 &&
           sxf_agenda_has_mark(f->agenda, strtoull(name + strlen(OWN_PREFIX), NULL, 16),
                               MARK_SOLVED_FOR);
}

static void handle_event(flipping *f, const struct inotify_event *event)
{
    if (event->mask & IN_Q_OVERFLOW) {
        flip_folder(f);
    } else if (event->mask & (IN_IGNORED | IN_MOVE_SELF)) {
        errno = ENOENT;
        fail(f, "watch", f->arguments->corpus);
    } else if (event->len && !is_own_file(f, event->name)) {
        flip_file(f, event->name);
    }
}

/* Returns whether there were any. */
static bool read_events(flipping *f, int watcher)
{
    _Alignas(struct inotify_event) char events[EVENT_BYTES];
    ssize_t size = read(watcher, events, sizeof events);
    if (size < 0 && errno != EAGAIN && errno != EINTR)
        fail(f, "watch", f->arguments->corpus);
    for (ssize_t at = 0; at < size;) {
        const struct inotify_event *event = (const struct inotify_event *)(events + at);
        handle_event(f, event);
        at += (ssize_t)(sizeof *event + event->len);
    }
    return size > 0;
}

static void take_turn(flipping *f, int watcher)
{
    while (read_events(f, watcher) && goes_on(f))
        ;
    seed *s = goes_on(f) ? sxf_agenda_take(f->agenda, f->context) : NULL;
    if (s)
        sxf_agenda_give_back(f->agenda, s, make_attempt(f, s));
    else if (goes_on(f))
        poll(&(struct pollfd){.fd = watcher, .events = POLLIN}, 1, LONGEST_WAIT_MILLISECONDS);
}

/* The watch starts before the first pass, so no file slips between them. */
static void watch_folder(flipping *f)
{
    uint32_t arrivals = IN_CLOSE_WRITE | IN_MOVED_TO | IN_MOVE_SELF | IN_ONLYDIR;
    int watcher = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    f->agenda = calloc(1, sizeof *f->agenda);
    if (!f->agenda || watcher < 0 || inotify_add_watch(watcher, f->arguments->corpus, arrivals) < 0)
        fail(f, "watch", f->arguments->corpus);
    else
        flip_folder(f);
    while (goes_on(f))
        take_turn(f, watcher);
    if (watcher >= 0)
        close(watcher);
    if (f->agenda)
        sxf_agenda_clear(f->agenda);
    free(f->agenda);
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
    f.tally.kept = (double)f.added;
    if (a->shows_statistics || !f.added)
        sxf_tally_print(&f.tally, stdout);
    else if (f.tally.finished < f.tally.traces)
        sxf_tally_summarize(&f.tally, stdout);
    return f.fault_count ? EXIT_REFUTED : EXIT_PROVED;
}
