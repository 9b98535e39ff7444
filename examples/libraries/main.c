/* Explores a prebuilt parser, with neither source nor symbols, on all inputs of one size, and then
 * holds each path against the processor. */
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#include <symexe/symexe.h>

#include "trace.h"

enum { USUAL_SAMPLE = 20, USAGE_STATUS = 2 };

/* Inputs are little-endian numbers. */
typedef struct {
    uint64_t input, digest;
    uint64_t twin; /* takes the same path, and differs in as many bytes as it can */
} prediction;

typedef struct {
    size_t size;
    prediction *paths;
    size_t count, capacity;
} survey;

static void remember(sx_context *cx, survey *s, prediction found)
{
    if (s->count == s->capacity) {
        prediction *larger = realloc(s->paths, (2 * s->capacity + 1) * sizeof *larger);
        if (!larger) {
            sx_fail(cx, "out of memory");
            return;
        }
        s->paths = larger;
        s->capacity = 2 * s->capacity + 1;
    }
    s->paths[s->count++] = found;
}

static void parse_any_input(sx_path *path, void *user)
{
    survey *s = user;
    sx_ptr text = sx_symbolic_bytes(path, "text", s->size);
    sx_expr bytes[MOST_INPUT_BYTES], input = sx_lit(0);
    for (size_t i = 0; i < s->size; i++) {
        bytes[i] = sx_load(path, sx_ptr_add(text, sx_lit((int64_t)i)), SX_U8);
        input = sx_or(input, sx_shl(sx_zext(bytes[i], 64), sx_lit(8 * (int64_t)i)));
    }

    const sx_value arguments[] = {{.pointer = text}, {.value = sx_lit((int64_t)s->size)}};
    sx_expr digest = sx_call(path, SX_U64, (sx_function)chosen_parser.digest, arguments, 2).value;

    /* The call was checked for all the inputs of this path. What follows picks two of them. */
    prediction found = {.twin = sx_example(path, input)};
    for (size_t i = 0; i < s->size; i++) {
        sx_expr differs = sx_ne(bytes[i], sx_lit((uint8_t)(found.twin >> 8 * i)));
        if (sx_query(path, differs) == SX_POSSIBLE)
            sx_assume(path, differs);
    }
    found.input = sx_example(path, input);
    sx_assume(path, sx_eq(input, sx_lit((int64_t)found.input)));
    found.digest = sx_example(path, digest);
    remember(sx_path_context(path), s, found);
}

static bool digests_agree(const survey *s)
{
    size_t agreeing = 0;
    for (const prediction *p = s->paths; p < s->paths + s->count; p++) {
        if (chosen_parser.digest((const char *)&p->input, s->size) == p->digest)
            agreeing++;
        else
            printf("a real call on %#" PRIx64 " gives another result\n", p->input);
    }
    printf("real calls: %zu of %zu inputs give the predicted result\n", agreeing, s->count);
    return agreeing == s->count;
}

static bool traces_agree(const survey *s, size_t wanted)
{
    size_t sample = wanted < s->count ? wanted : s->count, agreeing = 0;
    uint64_t steps = 0;
    for (size_t i = 0; i < sample; i++) {
        const prediction *p = &s->paths[i * s->count / sample];
        trace first = trace_parser(&chosen_parser, (const char *)&p->input, s->size);
        trace second = trace_parser(&chosen_parser, (const char *)&p->twin, s->size);
        steps += first.steps;
        if (first.steps && first.hash == second.hash)
            agreeing++;
        else
            printf("%#" PRIx64 " and %#" PRIx64 " take different branches\n", p->input, p->twin);
    }
    printf("single steps: on %zu of %zu sampled paths, two inputs execute the same instructions "
           "(%" PRIu64 " in all)\n",
           agreeing, sample, steps);
    return agreeing == sample;
}

static bool read_number(const char *text, size_t *number)
{
    char *end;
    *number = strtoul(text, &end, 10);
    return *text >= '0' && *text <= '9' && !*end;
}

int main(int count, char **arguments)
{
    survey s = {0};
    size_t sample = USUAL_SAMPLE;
    if (count < 2 || count > 3 || !read_number(arguments[1], &s.size) || s.size < 1 ||
        s.size > MOST_INPUT_BYTES || (count == 3 && !read_number(arguments[2], &sample))) {
        fprintf(stderr, "usage: %s BYTES [PATHS-TO-STEP], with 1 to %d bytes\n", arguments[0],
                MOST_INPUT_BYTES);
        return USAGE_STATUS;
    }

    sx_context *cx = sx_context_new();
    clock_t start = clock();
    bool right = sx_explore(cx, parse_any_input, &s) == SX_PROVED;
    printf("%s on all inputs of %zu bytes: %zu paths in %.2f CPU seconds\n", chosen_parser.name,
           s.size, s.count, (double)(clock() - start) / CLOCKS_PER_SEC);
    sx_print_report(sx_get_report(cx), stdout);
    sx_context_free(cx);

    right &= digests_agree(&s);
    right &= traces_agree(&s, sample);
    free(s.paths);
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
