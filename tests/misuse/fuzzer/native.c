/* The calls that run compiled code. In a build without the engine, each of them is wrong. */
#include "misuse/fuzzer/world.h"
#include "misuse/subjects.h"

static sx_function pick_function(call *c, sx_function function, const char *name)
{
    bool is_null = is_mistake(c);
    c->wrong |= is_null || !sx_has_native_engine();
    write_argument(c, "%s", is_null ? "NULL" : name);
    return is_null ? NULL : function;
}

#define TAKE_FUNCTION(c, function) pick_function(c, (sx_function)(function), #function)

static void call_on_values(call *c)
{
    sx_path *handle = pick_path(c, TO_CHANGE);
    sx_function function = TAKE_FUNCTION(c, larger_of);
    value a = pick_value(c, ANY_BITS), b = pick_value(c, ANY_BITS);
    c->wrong |= (a.bits > 64 && a.from.health == SOUND) || (b.bits > 64 && b.from.health == SOUND);
    /* An sx_value with nothing set is the null pointer. */
    if (!a.expr.owner_ || !b.expr.owner_ || (!handle && !sx_has_native_engine()))
        return;
    c->in_doubt |= c->frame->block != IN_BODY;
    announce(c, "sx_call");
    lose_secrets(c);
    sx_value arguments[] = {{.value = a.expr}, {.value = b.expr}};
    give_value(c, sx_call(handle, SX_U64, function, arguments, 2).value, 64, false, 0);
}

static void call_on_pointer(call *c)
{
    sx_path *handle = pick_path(c, TO_CHANGE);
    sx_function function = TAKE_FUNCTION(c, poke);
    sx_value arguments[SX_MAX_ARGUMENTS + 1] = {{.pointer = pick_pointer(c).ptr}};
    size_t count = is_mistake(c) ? COUNT_OF(arguments) : 1;
    write_argument(c, "%zu", count);
    c->wrong |= count > SX_MAX_ARGUMENTS;
    /* Only arguments that are looked at can name the context of a null path. */
    if (!handle && (count > SX_MAX_ARGUMENTS || !sx_has_native_engine()))
        return;
    c->in_doubt |= c->frame->block != IN_BODY;
    announce(c, "sx_call");
    lose_secrets(c);
    give_pointer(c, (pointer){.ptr = sx_call(handle, SX_PTR, function, arguments, count).pointer});
}

static sx_value model(sx_path *handle, const sx_value *arguments, void *user)
{
    (void)user;
    world.contexts[0].may_err = true; /* it cannot tell what kind of path it is on */
    run_as_body(IN_MODEL, handle);
    return arguments[0];
}

static void stand_in(call *c)
{
    uint64_t way = roll_die(c) % 4;
    sx_context *cx = pick_first_context(c);
    sx_function function = TAKE_FUNCTION(c, larger_of);
    sx_type parameter = way && is_mistake(c) ? SX_U16_BE : SX_U64;
    c->wrong |= parameter != SX_U64 || (cx && c->first->running);
    c->in_doubt = true; /* while a manual path is open */
    announce_rejectable(c, way ? "sx_set_model" : "sx_replace");
    check_status(c, way ? sx_set_model(cx, function, &parameter, 1, way > 1 ? model : NULL, NULL)
                        : sx_replace(cx, function, (sx_function)smaller_of));
}

static void prove(call *c)
{
    finish_open_paths(c);
    bool replays = roll_die(c) % 2;
    sx_context *cx = pick_first_context(c);
    sx_property *property = (sx_property *)TAKE_FUNCTION(c, larger_is_never_200);
    const sx_input *input = replays ? pick_input(c) : NULL;
    bool began = begin_run(c, replays ? "sx_replay_property" : "sx_prove", replays);
    end_run(began,
            replays ? sx_replay_property(cx, property, NULL, input) : sx_prove(cx, property, NULL));
}

static void ask_for_everything(void *user)
{
    uint8_t bytes[3];
    sx_any_bytes(user, bytes, sizeof bytes);
    REQUIRE(sx_any_size("size", 3, 9) - 3 <= 6);
    sx_given(sx_any_bool("x") || sx_any_u8("x") || sx_any_i8("y") || sx_any_u16(""));
    sx_given(sx_any_i16("x") || sx_any_u32("x") || sx_any_i32("y") || sx_any_u64(NULL));
    sx_given(sx_any_i64("x"));
    sx_end_test_stage(SX_STAGE_TEST);
}

static void run_natively(call *c)
{
    sx_context *cx = pick_context(c);
    const sx_input *input = pick_input(c);
    c->in_doubt = true;
    announce_rejectable(c, "sx_run_native");
    check_status(c, sx_run_native(cx, ask_for_everything, NULL, input));
}

static void run_target(call *c)
{
    static const char *const names[] = {"sx_explore_target", "sx_flip_target", "sx_replay_target"};
    finish_open_paths(c);
    size_t way = roll_die(c) % COUNT_OF(names), size;
    sx_context *cx = pick_first_context(c);
    sx_target *target = (sx_target *)TAKE_FUNCTION(c, parse_header);
    const sx_input *input = way ? pick_input(c) : NULL;
    const uint8_t *seed = input ? sx_input_bytes(input, &size) : NULL;
    size_t least = way ? 0 : pick_number(c, 0, 3);
    bool began = begin_run(c, names[way], way);
    end_run(began, way == 0   ? sx_explore_target(cx, target, least, 3)
                   : way == 1 ? sx_flip_target(cx, target, seed, input ? size : 1, 8)
                              : sx_replay_target(cx, target, input));
}

static void compare(call *c)
{
    static const char *const names[] = {"sx_equivalent", "sx_inverse", "sx_compare",
                                        "sx_replay_comparison"};
    static const char *const wrong_signatures[] = {NULL, "", "u64(", "u64(in[n])"};
    finish_open_paths(c);
    size_t way = roll_die(c) % COUNT_OF(names);
    sx_context *cx = pick_first_context(c);
    sx_comparison pair = {sizeof pair, SX_EQUIVALENT, .signature = "u64(u64, u64)"};
    if (is_mistake(c)) {
        pair.signature = wrong_signatures[roll_die(c) % COUNT_OF(wrong_signatures)];
        c->wrong = true;
    }
    write_argument(c, "\"%s\"", pair.signature ? pair.signature : "(null)");
    pair.first = TAKE_FUNCTION(c, smaller_of);
    pair.second = TAKE_FUNCTION(c, smaller_by_mask);
    const sx_input *input = way == 3 ? pick_input(c) : NULL;
    bool began = begin_run(c, names[way], way == 3);
    sx_verdict verdict = way == 0   ? sx_equivalent(cx, pair.signature, pair.first, pair.second)
                         : way == 1 ? sx_inverse(cx, pair.signature, pair.first, pair.second)
                         : way == 2 ? sx_compare(cx, &pair)
                                    : sx_replay_comparison(cx, &pair, input);
    end_run(began, verdict);
    REQUIRE(verdict != (way == 1 ? SX_PROVED : SX_REFUTED));
}

const action native_actions[] = {
    {call_on_values, 0, 1, 0}, {call_on_pointer, 0, 1, 0}, {stand_in, 1, 0, 0}, {prove, 1, 0, 0},
    {run_natively, 1, 0, 1},   {run_target, 1, 0, 0},      {compare, 0, 0, 0},  {0}};
