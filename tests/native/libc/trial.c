#include "native/image/gnu.h"

#include "trial.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "explore/run.h"
#include "native/libc/models.h"
#include "native/machine/engine.h"
#include "path/access.h"
#include "path/decide.h"
#include "path/inputs.h"
#include "support/hash.h"

enum { OPERANDS = JOB_ARGUMENTS - 1, LARGEST_BUFFER = 256, MOST_CHOICES = 96 };
enum { MOST_SAMPLES = 160, CONSTANT_SAMPLES = 12, MOST_MODELS = 1024 };

/* A byte that varies: one of `letters`, or else a number below `count`. */
typedef struct {
    const char *letters;
    unsigned count;
} choice;

typedef struct {
    subject subject;
    const trial *trial;
    sx_context *context;
    engine *engine;
    uint64_t function;

    choice choices[MOST_CHOICES];
    size_t choice_count;
    term inputs[MOST_CHOICES];
    bool on_constants, compares;
    unsigned sample; /* on constants */
    unsigned times_compared[MOST_SAMPLES];

    /* Of the current path. */
    tagged arguments[OPERANDS];
    term before[OPERANDS][LARGEST_BUFFER], after[OPERANDS][LARGEST_BUFFER];
    term result, error;

    unsigned returns;
    int64_t least, most;
    bool bounds, reaches_least, reaches_most;
    char complaint[512];
} session;

static const model_entry *exercised[MOST_MODELS];

static const model_entry *model_named(const char *name)
{
    for (const model_entry *const *table = libc_models.tables; *table; table++)
        for (const model_entry *entry = *table; entry->name; entry++)
            if (strcmp(entry->name, name) == 0)
                return entry;
    return NULL;
}

static const model_entry **place_among_exercised(const model_entry *entry)
{
    const model_entry **place = exercised;
    while (*place && *place != entry)
        place++;
    return place;
}

bool was_exercised(const char *name) { return *place_among_exercised(model_named(name)) != NULL; }

/* A function that has a model is taken from glibc alone, since a sanitizer may bring its own. */
static uint64_t real_function(const char *name)
{
    static void *libraries[3];
    if (!libraries[0]) {
        libraries[0] = dlopen("libc.so.6", RTLD_NOW);
        libraries[1] = dlopen("libm.so.6", RTLD_NOW);
        libraries[2] = dlopen(NULL, RTLD_NOW);
    }
    void *found = NULL;
    for (size_t i = 0; !found && i < COUNT_OF(libraries) - (model_named(name) != NULL); i++)
        found = dlsym(libraries[i], name);
    return (uintptr_t)found;
}

/* A model of a function that this process lacks is put in the place of a stub. */
/* The model of one that glibc lacks is put at `spare`. */
static uint64_t emulated_function(session *s, const char *name, uint64_t spare)
{
    const model_entry *entry = model_named(name);
    *place_among_exercised(entry) = entry;
    if (real_function(name))
        return real_function(name);
    assert_non_null(entry);
    assert_true(engine_set_model(s->engine, spare, entry, NULL));
    return spare;
}

#define SPARE_FOR_OPERAND ((uintptr_t)stub + 1)

static uint64_t combinations(const session *s)
{
    uint64_t count = 1;
    for (size_t i = 0; i < s->choice_count && count <= MOST_SAMPLES; i++)
        count *= s->choices[i].count;
    return count;
}

static unsigned sample_count(const session *s)
{
    return combinations(s) <= MOST_SAMPLES ? (unsigned)combinations(s) : MOST_SAMPLES;
}

/* The samples are all the combinations where those are few. */
static uint8_t sampled_byte(const session *s, unsigned sample, size_t index)
{
    uint64_t number = sample;
    if (s->on_constants || combinations(s) > MOST_SAMPLES)
        number = hash_join(hash_join(hash_string(s->trial->function), sample), index);
    else
        for (size_t i = 0; i < index; i++)
            number /= s->choices[i].count;
    const choice *c = &s->choices[index];
    return c->letters ? (uint8_t)c->letters[number % c->count] : (uint8_t)(number % c->count);
}

static term varying_byte(session *s, path *p, const char *letters, unsigned count)
{
    term_pool *pool = path_pool(p);
    size_t index = s->choice_count++;
    s->choices[index] = (choice){letters, count};
    if (s->on_constants)
        return term_const(pool, 8, sampled_byte(s, s->sample, index));
    term byte = s->inputs[index] = path_symbol(p, "byte", SX_U8);
    term allowed = letters ? TERM_FALSE : term_ule(pool, byte, term_const(pool, 8, count - 1));
    for (unsigned i = 0; letters && i < count; i++)
        allowed =
            term_or(pool, allowed, term_eq(pool, byte, term_const(pool, 8, (uint8_t)letters[i])));
    path_assume(p, allowed);
    return byte;
}

static tagged new_object(path *p, size_t size)
{
    return path_allocate(p, (object_info){.name = "buffer",
                                          .size = term_const(path_pool(p), 64, size),
                                          .storage = STORAGE_STATIC,
                                          .backing = BACKING_ZEROS});
}

static tagged at(path *p, tagged object, size_t offset)
{
    term_pool *pool = path_pool(p);
    return (tagged){term_add(pool, object.value, term_const(pool, 64, offset)), object.tag};
}

static tagged plain(term t) { return (tagged){t, TERM_NONE}; }
static size_t size_of(const given *o) { return o->count * o->unit; }

static tagged make_buffer(session *s, path *p, const given *o, term *bytes)
{
    static const char usual[] = {'a', 'B', '\xe9', '\0'};
    const trial *t = s->trial;
    term_pool *pool = path_pool(p);
    tagged buffer = new_object(p, size_of(o));
    for (size_t i = 0; i < o->count; i++) {
        int letter = i <= strlen(o->text) ? (uint8_t)o->text[i] : '#';
        term byte = letter != '?' ? term_const(pool, 8, (uint8_t)letter)
                    : t->alphabet ? varying_byte(s, p, t->alphabet, (unsigned)t->letters)
                                  : varying_byte(s, p, usual, sizeof usual);
        term unit = o->unit == 1 ? byte : term_sext(pool, byte, 8 * (unsigned)o->unit);
        path_store(p, at(p, buffer, i * o->unit), plain(unit));
        for (unsigned k = 0; k < o->unit; k++)
            bytes[i * o->unit + k] = term_extract(pool, unit, 8 * k, 8);
    }
    return buffer;
}

/* Of every magnitude, and either sign. */
static term any_number(session *s, path *p)
{
    term_pool *pool = path_pool(p);
    term number = varying_byte(s, p, NULL, 256);
    for (int i = 1; i < 8; i++)
        number = term_concat(pool, varying_byte(s, p, NULL, 256), number);
    return term_binary(pool, OP_ASHR, number, term_zext(pool, varying_byte(s, p, NULL, 64), 64));
}

static tagged make_operand(session *s, path *p, const given *o, term *bytes)
{
    term_pool *pool = path_pool(p);
    if (o->unit)
        return make_buffer(s, p, o, bytes);
    if (o->kind == GIVEN_ANY)
        return plain(any_number(s, p));
    if (o->kind == GIVEN_FUNCTION)
        return plain(term_const(
            pool, 64, real_function(o->text) ? real_function(o->text) : SPARE_FOR_OPERAND));
    term least = term_const(pool, 64, o->least);
    if (o->least == o->most)
        return plain(least);
    term step = varying_byte(s, p, NULL, (unsigned)(o->most - o->least + 1));
    return plain(term_add(pool, least, term_zext(pool, step, 64)));
}

static void call_really(const trial *t, job *j)
{
    if (!t->prints) {
        run_job(j);
        return;
    }
    fflush(NULL);
    int saved[] = {dup(STDOUT_FILENO), dup(STDERR_FILENO)}, sink = open("/dev/null", O_WRONLY);
    dup2(sink, STDOUT_FILENO);
    dup2(sink, STDERR_FILENO);
    run_job(j);
    fflush(NULL);
    dup2(saved[0], STDOUT_FILENO);
    dup2(saved[1], STDERR_FILENO);
    close(saved[0]);
    close(saved[1]);
    close(sink);
}

/* What one side of a comparison saw. */
typedef struct {
    uint64_t addresses[OPERANDS], result, error;
    _Alignas(16) uint8_t buffers[OPERANDS][LARGEST_BUFFER];
} observation;

static uint64_t without_address(const trial *t, const observation *seen, uint64_t bits)
{
    for (size_t i = 0; i < OPERANDS; i++)
        if (t->operands[i].unit && bits - seen->addresses[i] <= size_of(&t->operands[i]))
            return (UINT64_C(0xb0f0) + i) << 32 | (bits - seen->addresses[i]);
    return bits;
}

static void normalize(const trial *t, observation *seen)
{
    uint64_t mask = t->gives == GIVES_WORD ? UINT64_MAX : t->gives == GIVES_INT ? UINT32_MAX : 0;
    seen->result = without_address(t, seen, seen->result & mask);
    for (size_t i = 0; i < OPERANDS; i++) {
        if (t->operands[i].kind != GIVEN_SLOT)
            continue;
        uint64_t bits;
        memcpy(&bits, seen->buffers[i], sizeof bits);
        bits = without_address(t, seen, bits);
        memcpy(seen->buffers[i], &bits, sizeof bits);
    }
}

static void compare(session *s, term_pool *pool, const model *values)
{
    const trial *t = s->trial;
    observation real = {0}, modelled = {0};
    job j = {.code = t->through};
    uint64_t oracle = real_function(t->oracle ? t->oracle : t->function), *argument = j.arguments;
    if (t->through)
        *argument++ = oracle;
    else
        j.code = (subject_code *)oracle;
    for (size_t i = 0; i < OPERANDS; i++) {
        modelled.addresses[i] = term_evaluate(pool, s->arguments[i].value, values);
        real.addresses[i] =
            t->operands[i].unit ? (uintptr_t)real.buffers[i] : modelled.addresses[i];
        argument[i] = real.addresses[i];
        for (size_t k = 0; k < size_of(&t->operands[i]); k++) {
            real.buffers[i][k] = (uint8_t)term_evaluate(pool, s->before[i][k], values);
            modelled.buffers[i][k] = (uint8_t)term_evaluate(pool, s->after[i][k], values);
        }
    }
    call_really(t, &j);
    real.result = j.result;
    real.error = j.error;
    modelled.result = term_evaluate(pool, s->result, values);
    modelled.error = term_evaluate(pool, s->error, values);
    normalize(t, &real);
    normalize(t, &modelled);
    if (real.result == modelled.result && real.error == modelled.error &&
        memcmp(real.buffers, modelled.buffers, sizeof real.buffers) == 0)
        return;
    snprintf(s->complaint, sizeof s->complaint,
             "gave %#" PRIx64 ", errno %" PRIu64 ", \"%.60s\", \"%.30s\"; glibc gives %#" PRIx64
             ", errno %" PRIu64 ", \"%.60s\", \"%.30s\"",
             modelled.result, modelled.error, modelled.buffers[0], modelled.buffers[1], real.result,
             real.error, real.buffers[0], real.buffers[1]);
}

static void compare_samples(session *s, path *p)
{
    term_pool *pool = path_pool(p);
    for (unsigned sample = 0; sample < sample_count(s); sample++) {
        term sampled = TERM_TRUE;
        model *values = NULL;
        for (size_t i = 0; i < s->choice_count; i++) {
            uint8_t byte = sampled_byte(s, sample, i);
            sampled =
                term_and(pool, sampled, term_eq(pool, s->inputs[i], term_const(pool, 8, byte)));
            model_set(pool, &values, term_at(pool, s->inputs[i])->variable, byte);
        }
        if (path_query(p, sampled) == ANSWER_POSSIBLE) {
            s->times_compared[sample]++;
            compare(s, pool, values);
        }
        model_release(pool, values);
    }
}

static void check_bounds(session *s, path *p)
{
    term_pool *pool = path_pool(p);
    unsigned width = s->trial->gives == GIVES_INT ? 32 : 64;
    term result = term_extract(pool, s->result, 0, width);
    term least = term_const(pool, width, (uint64_t)s->least),
         most = term_const(pool, width, (uint64_t)s->most);
    term outside = term_or(pool, term_slt(pool, result, least), term_slt(pool, most, result));
    if (path_query(p, outside) != ANSWER_IMPOSSIBLE)
        snprintf(s->complaint, sizeof s->complaint,
                 "may give a result out of bounds, such as %#" PRIx64, path_example(p, result));
    s->reaches_least |= path_query(p, term_eq(pool, result, least)) == ANSWER_POSSIBLE;
    s->reaches_most |= path_query(p, term_eq(pool, result, most)) == ANSWER_POSSIBLE;
}

static void run_trial(const subject *self, path *p)
{
    session *s = (session *)self;
    const trial *t = s->trial;
    term_pool *pool = path_pool(p);
    tagged j = new_object(p, sizeof(job)), function = plain(term_const(pool, 64, s->function));
    size_t offset = offsetof(job, arguments);
    if (t->through) {
        path_store(p, at(p, j, offset), function);
        offset += sizeof(uint64_t);
        function = plain(term_const(pool, 64, (uintptr_t)t->through));
    }
    path_store(p, at(p, j, offsetof(job, code)), function);
    s->choice_count = 0;
    for (size_t i = 0; i < OPERANDS; i++) {
        s->arguments[i] = make_operand(s, p, &t->operands[i], s->before[i]);
        path_store(p, at(p, j, offset + i * sizeof(uint64_t)), s->arguments[i]);
    }
    value argument = value_of_tagged(pool, j);
    engine_call(s->engine, p, (uintptr_t)run_job, &argument, 1);
    if (!path_alive(p))
        return;
    s->returns++;
    s->result = path_load(p, at(p, j, offsetof(job, result)), 8).value;
    s->error = path_load(p, at(p, j, offsetof(job, error)), 8).value;
    if (s->bounds)
        check_bounds(s, p);
    if (!s->compares)
        return;
    for (size_t i = 0; i < OPERANDS; i++)
        for (size_t k = 0; k < size_of(&t->operands[i]); k++)
            s->after[i][k] = path_load(p, at(p, s->arguments[i], k), 1).value;
    if (s->on_constants)
        compare(s, pool, NULL);
    else
        compare_samples(s, p);
}

/* One context serves every trial, so that the process's symbols are read once. */
static session current;

static void release_context(void)
{
    engine_free(current.engine);
    sx_context_free(current.context);
}

static session *start(const trial *t)
{
    session *s = &current;
    if (!s->context) {
        s->context = sx_context_new();
        assert_non_null(s->context);
        s->engine = engine_new(&s->context->shared, &libc_models);
        assert_non_null(s->engine);
        atexit(release_context);
    }
    *s = (session){
        .subject = {.run = run_trial}, .trial = t, .context = s->context, .engine = s->engine};
    sx_clear_error(s->context);
    options_init(&s->context->shared.options);
    assert_int_equal(sx_set_options(s->context, t->options ? t->options : "strict=off"), SX_OK);
    s->function = t->function ? emulated_function(s, t->function, (uintptr_t)stub) : 0;
    for (size_t i = 0; i < OPERANDS; i++)
        if (t->operands[i].kind == GIVEN_FUNCTION)
            emulated_function(s, t->operands[i].text, SPARE_FOR_OPERAND);
    return s;
}

static const sx_report *explore(session *s)
{
    engine_start_run(s->engine);
    run_all_paths(s->context, "a trial", &s->subject);
    return sx_get_report(s->context);
}

static void require(session *s, bool holds, const char *expectation)
{
    if (holds && !s->complaint[0])
        return;
    sx_print_report(sx_get_report(s->context), stderr);
    for (size_t i = 0; i < OPERANDS; i++)
        if (s->trial->operands[i].text)
            print_error("operand %zu: \"%s\"\n", i, s->trial->operands[i].text);
    fail_msg("%s: expected %s. %s", s->trial->function, expectation, s->complaint);
}

static bool mentions(const char *const *texts, size_t count, const char *part)
{
    for (size_t i = 0; i < count; i++)
        if (strstr(texts[i], part))
            return true;
    return false;
}

static const sx_report *prove(session *s)
{
    const sx_report *report = explore(s);
    require(s, report->verdict == SX_PROVED && s->returns > 0, "a proof");
    require(s, !s->trial->most_paths || report->paths <= s->trial->most_paths, "fewer paths");
    return report;
}

void assert_agrees(const trial *t)
{
    session *s = start(t);
    s->compares = s->on_constants = true;
    do
        prove(s);
    while (s->choice_count > 0 && ++s->sample < CONSTANT_SAMPLES);
    if (s->choice_count == 0)
        return;
    s->on_constants = false;
    prove(s);
    for (unsigned sample = 0; sample < sample_count(s); sample++)
        require(s, s->times_compared[sample] == 1, "each input on exactly one path");
}

void assert_proved(const trial *t) { prove(start(t)); }

void assert_assumes(const trial *t, const char *part_of_assumption)
{
    session *s = start(t);
    const sx_report *report = prove(s);
    require(s, mentions(report->assumptions, report->assumption_count, part_of_assumption),
            part_of_assumption);
}

void assert_faults(const trial *t, const char *kind, const char *part_of_message)
{
    session *s = start(t);
    const sx_report *report = explore(s);
    require(s, report->verdict == SX_REFUTED, kind);
    for (size_t i = 0; i < report->fault_count; i++) {
        require(s, strcmp(report->faults[i]->kind, kind) == 0, kind);
        require(s, strstr(report->faults[i]->message, part_of_message), part_of_message);
        require(s, report->faults[i]->confirmed, "a fault that a replay confirms");
    }
}

void assert_unknown(const trial *t, const char *part_of_gap)
{
    session *s = start(t);
    const sx_report *report = explore(s);
    require(s,
            report->verdict == SX_UNKNOWN && mentions(report->gaps, report->gap_count, part_of_gap),
            part_of_gap);
}

void assert_ends_process(const trial *t)
{
    session *s = start(t);
    const sx_report *report = explore(s);
    require(s,
            report->fault_count == 0 && s->returns == 0 &&
                (report->verdict == SX_PROVED ||
                 mentions(report->gaps, report->gap_count, "ends the process")),
            "the end of the process");
}

void assert_results(const trial *t, int64_t least, int64_t most, const char *gap)
{
    session *s = start(t);
    s->bounds = true;
    s->least = least;
    s->most = most;
    const sx_report *report = gap ? explore(s) : prove(s);
    require(s,
            !gap ||
                (report->verdict == SX_UNKNOWN && mentions(report->gaps, report->gap_count, gap)),
            gap);
    require(s, s->reaches_least && s->reaches_most, "results that reach both bounds");
}
