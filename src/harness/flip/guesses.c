#include "harness/flip/guesses.h"

#include <limits.h>

#include "harness/flip/drafts.h"
#include "harness/flip/support.h"
#include "support/hash.h"

/* Of the values of a pin, when it is first met and later. */
enum { FIRST_PIN_VALUES = 64, LATER_PIN_VALUES = 3 };

enum { MOST_BYTES_TRIED = 8, PINS_IN_A_BRANCH = 64 };

static const byte_set every_byte = {{UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX}};
static const byte_set printable = {{UINT64_C(0xffffffff00000600), UINT64_MAX >> 1, 0, 0}};

static bool set_has(const byte_set *s, unsigned byte)
{
    return s->words[byte / 64] >> byte % 64 & 1;
}

/* Leaves the set as it is if nothing would remain, and returns whether something does. */
static bool narrow(byte_set *s, byte_set other)
{
    uint64_t any = 0;
    for (size_t i = 0; i < COUNT_OF(s->words); i++)
        any |= other.words[i] &= s->words[i];
    if (any)
        *s = other;
    return any;
}

static byte_set set_where(const byte_function *values, uint64_t value)
{
    byte_set s = {{0}};
    for (unsigned i = 0; i < BYTE_VALUES; i++)
        s.words[i / 64] |= (uint64_t)(values->at[i] == value) << i % 64;
    return s;
}

void guesses_start(flipper *f)
{
    map_clear(&f->set_of_event);
    f->sets.count = 0;
}

static const byte_function *tabulate(flipper *f, term t, uint32_t offset)
{
    return term_tabulate(f->pool, &f->trace.tabulator, t, f->first_variable + offset,
                         f->path->model);
}

/* The values of one byte that keep to the seed's path at an event. */
static byte_set set_of_event(flipper *f, uint32_t event, uint32_t offset)
{
    uint64_t key = (uint64_t)offset << 32 | event;
    const uint64_t *known = map_find(&f->set_of_event, key);
    if (known)
        return f->sets.items[*known];
    const byte_function *values = tabulate(f, event_at(f, event)->holds, offset);
    byte_set s = values ? set_where(values, true) : every_byte;
    if (vector_push(f->heap, &f->sets, s))
        map_set(f->heap, &f->set_of_event, key, f->sets.count - 1);
    return s;
}

/* Keeps to as many of the `most` nearest earlier events on the byte as it can, the nearest first.
 * Branches come before pins, and count for more in the result, which is what it had to break. */
static unsigned keep_to_neighbours(flipper *f, uint32_t event, uint32_t offset, byte_set *s,
                                   size_t most)
{
    unsigned broken = 0;
    clear_neighbours(f);
    find_neighbours(f, offset, event);
    for (int pins = 0; pins < 2; pins++) {
        for (size_t i = f->neighbours.count; i-- > 0 && most > 0;) {
            uint32_t neighbour = f->neighbours.items[i];
            if ((event_at(f, neighbour)->kind == EVENT_PIN) != pins)
                continue;
            most--;
            if (!narrow(s, set_of_event(f, neighbour, offset)))
                broken += pins ? 1 : PINS_IN_A_BRANCH;
        }
    }
    return broken;
}

static bool add_if_new(uint64_t *values, size_t *count, uint64_t value)
{
    for (size_t i = 0; i < *count; i++)
        if (values[i] == value)
            return false;
    values[(*count)++] = value;
    return true;
}

/* Only one branch is heeded, so that every entry of the table counts. */
size_t guess_choices(flipper *f, uint32_t event, uint64_t values[BYTE_VALUES])
{
    uint32_t offset = offset_in(f, f->supports.items[event], 0);
    byte_set allowed = every_byte;
    term guard = event_at(f, event)->guard;
    bool is_guarded = guard && term_at(f->pool, guard)->variable == f->first_variable + offset;
    const byte_function *inside = is_guarded ? tabulate(f, guard, offset) : NULL;
    if (inside)
        allowed = set_where(inside, true);
    else
        keep_to_neighbours(f, event, offset, &allowed, 1);
    const byte_function *all = tabulate(f, event_at(f, event)->subject, offset);
    size_t count = 0;
    for (unsigned byte = 0; all && byte < BYTE_VALUES; byte++)
        if (set_has(&allowed, byte))
            add_if_new(values, &count, all->at[byte]);
    return count;
}

/* Lists the few bytes of an event that the fewest earlier events depend on. Returns their number.
 */
static size_t choose_bytes(flipper *f, const goal *g, uint32_t chosen[MOST_BYTES_TRIED])
{
    uint32_t event = g->event;
    size_t listed = f->offsets.count;
    support s = f->supports.items[event];
    if (s.is_wide && g->rank <= RANK_RETRY)
        s = support_of(f, event_at(f, event)->holds, LARGE_TERM);
    size_t count = 0, readers[MOST_BYTES_TRIED];
    for (uint32_t i = 0; i < s.count; i++) {
        size_t own = count_neighbours(f, offset_in(f, s, i), event), place = count;
        count += count < MOST_BYTES_TRIED;
        for (; place > 0 && readers[place - 1] > own; place--) {
            if (place < count) {
                readers[place] = readers[place - 1];
                chosen[place] = chosen[place - 1];
            }
        }
        if (place < count) {
            readers[place] = own;
            chosen[place] = offset_in(f, s, i);
        }
    }
    f->offsets.count = listed;
    return count;
}

/* Any of a set that is not empty, so that meetings of one edge try different values. */
static uint8_t pick(const flipper *f, byte_set s, uint64_t random)
{
    if (f->is_text)
        narrow(&s, printable);
    uint8_t members[BYTE_VALUES] = {0};
    unsigned count = 0;
    for (unsigned byte = 0; byte < BYTE_VALUES; byte++)
        if (set_has(&s, byte))
            members[count++] = (uint8_t)byte;
    return members[count ? random % count : 0];
}

/* Goes outwards from a byte, by steps from 1 to 256: to itself, one up, one down, two up, ... */
static uint8_t step_from(uint8_t byte, unsigned step)
{
    return (uint8_t)(step % 2 ? byte - step / 2 : byte + step / 2);
}

/* A length or a count that is a little off is the telling one. */
static uint8_t nearest(byte_set s, uint8_t byte)
{
    unsigned step = 1;
    while (step < BYTE_VALUES && !set_has(&s, step_from(byte, step)))
        step++;
    return step_from(byte, step);
}

/* Through a model, so that checksums are repaired. */
static void deliver_in_place(flipper *f, size_t offset, const uint8_t *text, size_t count)
{
    model *m = model_share(f->path->model);
    for (size_t i = 0; i < count; i++)
        model_set(f->pool, &m, f->first_variable + (uint32_t)(offset + i), text[i]);
    if (draft_model(f, m))
        draft_deliver(f);
}

static void deliver_byte(flipper *f, uint32_t offset, uint8_t byte)
{
    deliver_in_place(f, offset, &byte, 1);
}

static void deliver_splice(flipper *f, size_t offset, size_t removed, const uint8_t *text,
                           size_t count)
{
    if (draft_splice(f, offset, removed, text, count))
        draft_deliver(f);
}

/* A pin keeps to all that came before it, or each access through one cursor would move it again. */
answer guess_other_values(flipper *f, const goal *g)
{
    uint32_t offsets[MOST_BYTES_TRIED];
    size_t byte_count = choose_bytes(f, g, offsets);
    term subject = event_at(f, g->event)->subject;
    uint64_t seen[FIRST_PIN_VALUES + 1] = {term_evaluate(f->pool, subject, f->path->model)};
    size_t count = 1, most = g->rank == RANK_NEW_PIN ? FIRST_PIN_VALUES : LATER_PIN_VALUES;
    for (size_t i = 0; i < byte_count && count <= most; i++) {
        byte_set allowed = every_byte;
        keep_to_neighbours(f, g->event, offsets[i], &allowed, SIZE_MAX);
        const byte_function *values = tabulate(f, subject, offsets[i]);
        for (unsigned step = 2; values && step <= BYTE_VALUES && count <= most; step++) {
            uint8_t byte = step_from(f->seed[offsets[i]], step);
            if (set_has(&allowed, byte) && add_if_new(seen, &count, values->at[byte]))
                deliver_byte(f, offsets[i], byte);
        }
    }
    return count > 1 ? ANSWER_POSSIBLE : byte_count ? ANSWER_IMPOSSIBLE : ANSWER_UNDECIDED;
}

static void deliver_one_of(flipper *f, const goal *g, uint32_t offset, byte_set fitting)
{
    bool is_number = !f->is_text && !is_one_byte(f->supports.items[g->event]);
    uint8_t byte = is_number ? nearest(fitting, f->seed[offset])
                             : pick(f, fitting, hash_join(g->meeting, f->seed_hash));
    deliver_byte(f, offset, byte);
    if (!f->is_text)
        return;
    deliver_splice(f, offset, 0, &byte, 1);
    if (offset + 1 < f->size && set_has(&fitting, f->seed[offset + 1]))
        deliver_splice(f, offset, 1, &byte, 0);
}

byte_guess guess_byte(flipper *f, const goal *g)
{
    uint32_t offsets[MOST_BYTES_TRIED], best_offset = 0;
    size_t count = choose_bytes(f, g, offsets);
    unsigned fewest_broken = UINT_MAX;
    byte_set best = every_byte;
    for (size_t i = 0; i < count && fewest_broken > (i < count / 2 ? 0 : PINS_IN_A_BRANCH - 1);
         i++) {
        const byte_function *values = tabulate(f, g->wanted, offsets[i]);
        byte_set fitting = every_byte;
        if (!values)
            return GUESS_NONE;
        if (!narrow(&fitting, set_where(values, true)))
            continue;
        unsigned broken = keep_to_neighbours(f, g->event, offsets[i], &fitting, SIZE_MAX);
        if (broken < fewest_broken) {
            fewest_broken = broken;
            best_offset = offsets[i];
            best = fitting;
        }
    }
    if (fewest_broken == UINT_MAX)
        return is_one_byte(f->supports.items[g->event]) ? GUESS_IMPOSSIBLE : GUESS_NONE;
    f->relaxed += fewest_broken > 0;
    deliver_one_of(f, g, best_offset, best);
    return fewest_broken ? GUESS_RELAXED : GUESS_EXACT;
}

static void deliver_overwritten(flipper *f, size_t offset, const uint8_t *text, size_t count)
{
    if (offset >= f->size || count > f->size - offset)
        deliver_splice(f, offset, f->size - offset, text, count);
    else
        deliver_in_place(f, offset, text, count);
}

static bool is_in_word(uint8_t byte)
{
    return (uint8_t)((byte | ' ') - 'a') < 26 || (uint8_t)(byte - '0') < 10 || byte == '_';
}

void guess_text(flipper *f, const goal *g)
{
    const text_match *match = &f->trace.matches.items[event_at(f, g->event)->match - 1];
    const uint8_t *text = f->trace.texts.items + match->text;
    size_t offset = term_at(f->pool, match->first_byte)->variable - f->first_variable, word = 0;
    if (!match->length)
        deliver_overwritten(f, offset, text, match->text_length);
    else if (match->length != match->text_length)
        deliver_splice(f, offset, match->length, text, match->text_length);
    if (!f->is_text)
        return;
    while (offset + word < f->size && is_in_word(f->seed[offset + word]))
        word++;
    deliver_splice(f, offset, word, text, match->text_length);
    deliver_splice(f, offset, 0, text, match->text_length);
}
