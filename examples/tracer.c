/* A tracer that brings its own constraints. It runs a toy accumulator machine on a real input, and
 * keeps an expression beside the accumulator, as an emulator or instrumented code would. For each
 * comparison, the library solves for an input that goes the other way; those are traced in turn,
 * until one opens the lock. */
#include <stdlib.h>
#include <string.h>

#include <symexe/symexe.h>

enum { KEY_BYTES = 4, MOST_KEYS = 16 };

typedef enum { ADD_BYTE, MULTIPLY, REQUIRE_LOW_BYTE, REQUIRE } opcode;

static const struct {
    opcode opcode;
    uint32_t operand;
} lock[] = {{ADD_BYTE, 0},   {REQUIRE_LOW_BYTE, 'o'}, {MULTIPLY, 257},         {ADD_BYTE, 1},
            {MULTIPLY, 263}, {ADD_BYTE, 2},           {REQUIRE_LOW_BYTE, 126}, {MULTIPLY, 269},
            {ADD_BYTE, 3},   {REQUIRE, 2026150612}};

enum { LOCK_LENGTH = sizeof lock / sizeof *lock };

typedef struct {
    uint8_t keys[MOST_KEYS][KEY_BYTES];
    size_t key_count;
    bool passed[LOCK_LENGTH]; /* the tracer's own coverage */
} search;

static void keep_key(const sx_input *input, void *user)
{
    search *s = user;
    if (s->key_count < MOST_KEYS)
        memcpy(s->keys[s->key_count++], sx_input_bytes(input, NULL), KEY_BYTES);
}

static bool is_new_edge(const sx_path *path, uint64_t address, bool passes, void *user)
{
    (void)path;
    return passes && !((const search *)user)->passed[address];
}

/* Returns whether the key opens the lock. */
static bool trace(search *s, sx_path *path, const uint8_t *key)
{
    sx_expr bytes[KEY_BYTES];
    for (size_t i = 0; i < KEY_BYTES; i++)
        bytes[i] = sx_zext(sx_symbol(path, "key", SX_U8), 32);

    uint32_t accumulator = 0;
    sx_expr shadow = sx_const(sx_path_context(path), 32, 0);
    for (size_t at = 0; at < LOCK_LENGTH; at++) {
        uint32_t operand = lock[at].operand;
        if (lock[at].opcode == ADD_BYTE) {
            accumulator += key[operand];
            shadow = sx_add(shadow, bytes[operand]);
        } else if (lock[at].opcode == MULTIPLY) {
            accumulator *= operand;
            shadow = sx_mul(shadow, sx_lit(operand));
        } else {
            uint32_t mask = lock[at].opcode == REQUIRE ? UINT32_MAX : UINT8_MAX;
            sx_path_set_site(path, NULL, 0, at);
            sx_branch(path, sx_eq(sx_and(shadow, sx_lit(mask)), sx_lit(operand)));
            if ((accumulator & mask) != operand)
                return false;
            s->passed[at] = true;
        }
    }
    return true;
}

int main(void)
{
    search s = {.key_count = 1}; /* all zeros */
    sx_context *cx = sx_context_new();
    sx_set_callbacks(cx, &(sx_callbacks){.size = sizeof(sx_callbacks),
                                         .user = &s,
                                         .on_input = keep_key,
                                         .want_flip = is_new_edge});
    bool open = false;
    for (size_t i = 0; i < s.key_count && !open && sx_error(cx) == SX_OK; i++) {
        const uint8_t *key = s.keys[i];
        sx_input *seed = sx_input_from_bytes(cx, key, KEY_BYTES);
        sx_path *path = sx_path_new(cx);
        sx_path_follow(path, seed);
        open = trace(&s, path, key);
        printf("%02x %02x %02x %02x: %s\n", key[0], key[1], key[2], key[3], open ? "open" : "shut");
        sx_input_free(seed);
        if (sx_error(cx) == SX_OK)
            sx_reset(cx); /* ends the path, and frees the trace's values */
    }
    if (sx_error(cx) != SX_OK)
        fprintf(stderr, "%s\n", sx_error_message(cx));
    sx_context_free(cx);
    return open ? EXIT_SUCCESS : EXIT_FAILURE;
}
