/* The calls of path.h, and those of explore.h that decide. */
#include <inttypes.h>

#include "misuse/fuzzer/world.h"

static bool succeeded(const call *c)
{
    return !c->wrong && sx_error(c->first->cx) == SX_OK && sx_path_alive(c->path->handle);
}

static void make_symbol(call *c)
{
    sx_path *handle = pick_path(c, TO_CHANGE);
    const char *name = pick_name(c);
    type t = pick_type(c);
    uint64_t die = roll_die(c), secret = (die % 4 ? die >> 61 : die >> 2) & mask_of(t.bits);
    write_argument(c, "/* secretly %#" PRIx64 " */", secret);
    /* An input that is replayed need not fit. */
    c->in_doubt |= c->path && c->path->has_seed;
    announce(c, "sx_symbol");
    sx_expr x = sx_symbol(handle, name, t.type);
    if (!succeeded(c)) {
        lose_secrets(c);
    } else if (sx_as_const(x, &secret)) {
        c->path->concrete = true;
    } else {
        sx_expr is_secret = sx_eq(x, sx_const(c->first->cx, t.bits, secret));
        c->path->symbols_are_secrets = sx_and(c->path->symbols_are_secrets, is_secret);
    }
    give_value(c, x, t.bits, true, secret);
}

/* With the symbols at their secrets, a value must be what plain C made of it, and nothing else. */
static void verify(call *c)
{
    sx_path *handle = pick_path(c, TO_LOOK);
    value x = pick_value(c, ANY_BITS);
    if (c->wrong || c->in_doubt || !x.known || !c->path->on_track || c->path->concrete)
        return;
    write_argument(c, "/* is it %#" PRIx64 "? */", x.secret);
    announce(c, "sx_query");
    sx_expr secrets = c->path->symbols_are_secrets;
    sx_expr agrees = sx_eq(x.expr, sx_const(c->first->cx, x.bits, x.secret));
    REQUIRE(sx_query(handle, sx_and(secrets, agrees)) != SX_IMPOSSIBLE);
    REQUIRE(sx_query(handle, sx_and(secrets, sx_not(agrees))) != SX_POSSIBLE);
}

static void assume(call *c)
{
    sx_path *handle = pick_path(c, TO_CHANGE);
    value holds = pick_value(c, 1);
    announce(c, "sx_assume");
    if (!holds.known || !holds.secret)
        lose_secrets(c);
    REQUIRE(sx_assume(handle, holds.expr) == (!c->wrong && sx_path_alive(handle)) || c->in_doubt);
}

static void require(call *c)
{
    bool has_kind = roll_die(c) % 2;
    sx_path *handle = pick_path(c, TO_CHANGE);
    value holds = pick_value(c, 1);
    const char *kind = has_kind ? pick_name(c) : NULL, *message = roll_die(c) % 2 ? "%n" : NULL;
    announce(c, has_kind ? "sx_check" : "sx_assert");
    check_secrets(c, holds.known, holds.secret);
    if (has_kind)
        sx_check(handle, holds.expr, kind, message);
    else
        sx_assert(handle, holds.expr, message);
}

static void give_up(call *c)
{
    sx_path *handle = pick_path(c, TO_CHANGE);
    announce(c, "sx_give_up");
    check_secrets(c, true, false);
    sx_give_up(handle, roll_die(c) % 2 ? "enough" : NULL);
}

static value pick_number_value(call *c)
{
    value x = pick_value(c, ANY_BITS);
    c->wrong |= x.bits > 64 && x.from.health == SOUND;
    return x;
}

static void ask(call *c)
{
    bool wants_example = roll_die(c) % 2;
    sx_path *handle = pick_path(c, TO_LOOK);
    value x = wants_example ? pick_number_value(c) : pick_value(c, 1);
    announce(c, wants_example ? "sx_example" : "sx_query");
    uint64_t answer = wants_example ? sx_example(handle, x.expr) : sx_query(handle, x.expr);
    REQUIRE(!c->wrong || answer == 0);
}

/* On a manual path with no seed, a decision is wrong only if it would fork. */
static sx_path *pick_path_to_decide(call *c)
{
    sx_path *handle = pick_path(c, TO_CHANGE);
    c->in_doubt |= c->first && !c->first->running;
    return handle;
}

static void branch(call *c)
{
    sx_path *handle = pick_path_to_decide(c);
    value test = pick_value(c, 1);
    announce(c, "sx_branch");
    bool side = sx_branch(handle, test.expr);
    branch_secrets(c, test.known, side == test.secret);
    if (!side)
        c->frame->steps_to_skip = roll_die(c) % 4;
}

static void enumerate(call *c)
{
    bool pins = roll_die(c) % 2;
    sx_path *handle = pick_path_to_decide(c);
    value x = pick_number_value(c);
    announce(c, pins ? "sx_concretize" : "sx_enumerate");
    uint64_t number = (pins ? sx_concretize : sx_enumerate)(handle, x.expr);
    branch_secrets(c, x.known, number == x.secret);
}

static void choose(call *c)
{
    sx_path *handle = pick_path_to_decide(c);
    const char *name = pick_name(c);
    unsigned count = is_mistake(c) ? 0 : 1 + roll_die(c) % 3;
    write_argument(c, "%u", count);
    c->wrong |= !count;
    c->in_doubt |= c->path && c->path->has_seed;
    announce(c, "sx_choose");
    unsigned choice = sx_choose(handle, name, count);
    REQUIRE(choice < count || choice == 0);
    branch_secrets(c, true, choice + 1 == count);
    c->frame->steps_to_skip = choice;
}

static void take_test_case(call *c)
{
    sx_path *handle = pick_path(c, TO_LOOK);
    size_t index = roll_die(c) % INPUTS;
    announce(c, "sx_path_input");
    sx_input *input = sx_path_input(handle);
    REQUIRE(!input || !c->wrong);
    sx_input_free(world.inputs[index]);
    world.inputs[index] = input;
}

static void label(call *c)
{
    sx_path *handle = pick_path(c, TO_LOOK);
    uint64_t die = roll_die(c);
    announce(c, "sx_path_set_site");
    sx_path_set_site(handle, die % 2 ? "file.c" : NULL, die % 5, die % 7);
    sx_path_set_data(handle, &world);
    REQUIRE(sx_path_data(handle) == (c->wrong ? NULL : &world));
    REQUIRE(sx_path_context(handle) == (c->first ? c->first->cx : NULL));
}

static void open_path(call *c)
{
    if (world.path_count == MOST_PATHS)
        return;
    sx_context *cx = pick_context(c);
    c->wrong |= is_busy(c->first);
    c->in_doubt |= cx && c->first->odd_options;
    announce(c, "sx_path_new");
    if (!c->wrong && sx_error(cx) == SX_OK)
        c->first->must_not_prove = false;
    sx_path *handle = sx_path_new(cx);
    REQUIRE(!handle == (sx_error(cx) != SX_OK));
    if (handle)
        new_manual_path(c->first, handle);
}

static void fork_path(call *c)
{
    sx_path *handle = pick_path(c, TO_DRIVE);
    value test = pick_value(c, 1);
    if (world.path_count + 1 >= MOST_PATHS)
        return;
    announce(c, "sx_fork");
    sx_sides sides = sx_fork(handle, test.expr);
    REQUIRE(!c->wrong || (!sides.if_true && !sides.if_false));
    if (sides.if_true && sides.if_false && world.path_count < MOST_PATHS) {
        path *child = new_manual_path(c->first, sides.if_false), made = *child;
        *child = *c->path;
        child->from = made.from;
        child->handle = made.handle;
        child->on_track &= test.known && !test.secret;
    }
    branch_secrets(c, test.known, test.secret == (sides.if_true == handle));
}

static void end_path(call *c)
{
    bool drops = roll_die(c) % 4 == 3;
    sx_path *handle = pick_path(c, TO_DRIVE);
    c->in_doubt |= c->first && c->first->odd_options;
    announce(c, drops ? "sx_path_drop" : "sx_path_finish");
    if (drops && !c->wrong && sx_path_alive(handle))
        c->first->must_not_prove = true;
    (drops ? sx_path_drop : sx_path_finish)(handle);
    REQUIRE(c->wrong || (c->path->from.health == BROKEN && !sx_path_alive(handle)));
}

static void follow(call *c)
{
    sx_path *handle = pick_path(c, TO_DRIVE);
    const sx_input *seed = pick_input(c);
    announce(c, "sx_path_follow");
    REQUIRE(sx_path_follow(handle, seed) != SX_OK || !c->wrong);
}

static void schedule(call *c)
{
    sx_path *handle = pick_path(c, TO_LOOK);
    c->wrong |= c->first && c->first->running;
    c->in_doubt |= c->first && c->first->odd_options;
    announce(c, "sx_schedule");
    sx_schedule(handle);
}

static void take_next(call *c)
{
    sx_context *cx = pick_context(c);
    c->wrong |= is_busy(c->first);
    announce(c, "sx_next_path");
    sx_path *handle = sx_next_path(cx);
    REQUIRE(!handle || (!c->wrong && sx_path_context(handle) == cx));
}

/* Carries handles out of a run, so that the main block has stale ones to pick. */
static void keep(call *c)
{
    const frame *f = c->frame;
    if (f->block != IN_BODY)
        return;
    world.kept_path = f->own->handle;
    if (f->value_count > world.main.value_count)
        world.kept_value = f->values[(f->value_count - 1) % MOST_HELD];
    if (f->pointer_count > world.main.pointer_count)
        world.kept_pointer = f->pointers[(f->pointer_count - 1) % MOST_HELD];
    /* The second context's are not stale. */
    world.kept_value.from.health =
        world.kept_value.from.owner == f->own->from.owner ? BROKEN : UNSURE;
    world.kept_pointer.from.health =
        world.kept_pointer.from.owner == f->own->from.owner ? BROKEN : UNSURE;
}

const action path_actions[] = {{make_symbol, 8, 20, 0},
                               {verify, 8, 14, 0},
                               {assume, 1, 2, 0},
                               {require, 2, 3, 0},
                               {give_up, 0, 0, 0},
                               {ask, 2, 2, 6},
                               {branch, 1, 12, 0},
                               {enumerate, 0, 1, 0},
                               {choose, 0, 1, 0},
                               {label, 1, 3, 2},
                               {take_test_case, 1, 1, 4},
                               {open_path, 2, 0, 0},
                               {fork_path, 8, 0, 0},
                               {end_path, 6, 0, 0},
                               {follow, 1, 0, 0},
                               {schedule, 3, 0, 1},
                               {take_next, 2, 0, 0},
                               {keep, 0, 3, 0},
                               {0}};
