#include "workloads.h"

#include "bpf/compare.h"
#include "bpf/everyday.h"
#include "bpf/paths.h"

enum { WORD_COUNT = 7, QUERY_BYTES = 6 };

static tally explore(sx_context *cx, sx_body *body)
{
    if (sx_explore(cx, body, NULL) != SX_PROVED)
        return (tally){.failed = 1};
    return (tally){.proved = 1, .paths = sx_get_report(cx)->paths};
}

static sx_ptr word_at(sx_ptr words, int64_t index) { return sx_ptr_add(words, sx_lit(4 * index)); }

/* Sorts in symbolic memory, and asserts that the result is in order. */
static void insertion_sort(sx_path *path, void *user)
{
    (void)user;
    sx_ptr words = sx_symbolic_bytes(path, "words", sizeof(uint32_t[WORD_COUNT]));
    for (int i = 1; i < WORD_COUNT; i++) {
        sx_expr moving = sx_load(path, word_at(words, i), SX_U32);
        int hole = i;
        for (; hole > 0; hole--) {
            sx_expr before = sx_load(path, word_at(words, hole - 1), SX_U32);
            if (!sx_branch(path, sx_ugt(before, moving)))
                break;
            sx_store(path, word_at(words, hole), SX_U32, before);
        }
        sx_store(path, word_at(words, hole), SX_U32, moving);
    }
    for (int i = 1; i < WORD_COUNT; i++) {
        sx_expr before = sx_load(path, word_at(words, i - 1), SX_U32);
        sx_assert(path, sx_ule(before, sx_load(path, word_at(words, i), SX_U32)), "in order");
    }
}

tally sort_words(sx_context *cx) { return explore(cx, insertion_sort); }

static bool is_between(sx_path *path, sx_expr byte, char low, char high)
{
    return sx_branch(path, sx_uge(byte, sx_lit(low))) &&
           sx_branch(path, sx_ule(byte, sx_lit(high)));
}

static bool is(sx_path *path, sx_expr byte, char wanted)
{
    return sx_branch(path, sx_eq(byte, sx_lit(wanted)));
}

/* Returns false for a byte that is no hexadecimal digit. */
static bool append_digit(sx_path *path, sx_expr byte, sx_expr *value)
{
    int zero;
    if (is_between(path, byte, '0', '9'))
        zero = '0';
    else if (is_between(path, byte, 'a', 'f'))
        zero = 'a' - 10;
    else if (is_between(path, byte, 'A', 'F'))
        zero = 'A' - 10;
    else
        return false;
    sx_expr digit = sx_sub(byte, sx_lit(zero));
    sx_assert(path, sx_ult(digit, sx_lit(16)), "a digit fits four bits");
    *value = sx_or(sx_shl(*value, sx_lit(4)), digit);
    return true;
}

/* Decodes the query of a URL, such as "a=%2f&b", into strings that end with zero. */
static void decode_query(sx_path *path, void *user)
{
    (void)user;
    sx_ptr text = sx_symbolic_bytes(path, "query", QUERY_BYTES);
    sx_ptr out = sx_alloc(path, "decoded", sx_lit(QUERY_BYTES));
    sx_expr zero = sx_const(sx_path_context(path), 8, 0);
    bool in_value = false;
    for (int at = 0; at < QUERY_BYTES; out = sx_ptr_add(out, sx_lit(1))) {
        sx_expr byte = sx_load(path, sx_ptr_add(text, sx_lit(at++)), SX_U8);
        if (!is_between(path, byte, '!', '~'))
            return;
        if (is(path, byte, '%')) {
            byte = zero;
            for (int end = at + 2; at < end; at++)
                if (at == QUERY_BYTES ||
                    !append_digit(path, sx_load(path, sx_ptr_add(text, sx_lit(at)), SX_U8), &byte))
                    return;
            if (is(path, byte, '\0'))
                return;
        } else if (is(path, byte, '+')) {
            byte = sx_lit(' ');
        } else if (is(path, byte, in_value ? '&' : '=')) {
            in_value = !in_value;
            byte = zero;
        }
        sx_store(path, out, SX_U8, byte);
    }
}

tally parse_query(sx_context *cx) { return explore(cx, decode_query); }

static void check_pair(sx_context *cx, const filter pair[2], tally *total)
{
    const packet_scope scope = {0};
    path_census census = list_paths(cx, &pair[0], &scope, NULL, NULL);
    total->paths += census.accepted + census.rejected;
    total->failed += census.gap || census.disputed > 0;

    comparison result = compare_filters(cx, pair, &scope);
    total->paths += result.outcome == EQUIVALENT ? result.paths : 0;
    total->proved += result.outcome == EQUIVALENT;
    total->refuted += result.outcome == DIFFERENT;
    total->failed += result.outcome == UNDECIDED;
}

/* Lists the paths of each everyday filter, and compares its optimised and unoptimised code. */
tally check_filters(sx_context *cx)
{
    tally total = {0};
    for (const char *const *each = everyday_filters; *each; each++) {
        char error[PCAP_ERRBUF_SIZE];
        filter pair[2] = {{0}};
        if (filter_compile(&pair[0], *each, DLT_EN10MB, true, error) &&
            filter_compile(&pair[1], *each, DLT_EN10MB, false, error))
            check_pair(cx, pair, &total);
        else
            total.failed++;
        pcap_freecode(&pair[0]);
        pcap_freecode(&pair[1]);
    }
    return total;
}
