#include "path/seed.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "support/hash.h"

const char *namer_next(heap *h, namer *n, const char *name)
{
    uint64_t *uses = map_insert(h, &n->uses, hash_string(name));
    if (!uses || ++*uses == 1)
        return name;

    size_t size = strlen(name) + sizeof "#18446744073709551615";
    char *numbered = heap_alloc(h, size);
    if (!numbered || !vector_push(h, &n->numbered, numbered)) {
        heap_free(h, numbered);
        return name;
    }
    /* The host may have used such a name itself. */
    for (uint64_t number = *uses;; number++) {
        snprintf(numbered, size, "%s#%" PRIu64, name, number);
        if (!namer_has_given(n, numbered))
            break;
    }
    map_set(h, &n->uses, hash_string(numbered), 1);
    return numbered;
}

bool namer_has_given(const namer *n, const char *name)
{
    return map_find(&n->uses, hash_string(name)) != NULL;
}

void namer_free(heap *h, namer *n)
{
    for (size_t i = 0; i < n->numbered.count; i++)
        heap_free(h, n->numbered.items[i]);
    vector_free(h, &n->numbered);
    map_free(h, &n->uses);
}

seed *seed_new(heap *h, const sx_input *input)
{
    seed *s = heap_zeroed(h, 1, sizeof *s);
    if (s && !(s->input = sx_input_copy(input))) {
        h->exhausted = true;
        heap_free(h, s);
        return NULL;
    }
    return s;
}

void seed_free(heap *h, seed *s)
{
    if (!s)
        return;
    sx_input_free(s->input);
    namer_free(h, &s->names);
    vector_free(h, &s->dealt);
    for (size_t i = 0; i < s->completions.count; i++)
        heap_free(h, s->completions.items[i]);
    vector_free(h, &s->completions);
    heap_free(h, s);
}

/* Parts nearly always come in the order in which they are asked for. */
static bool find_part(seed *s, const char *name, dealt_bytes *out)
{
    size_t count = input_part_count(s->input);
    for (size_t i = 0; i < count; i++) {
        size_t index = (s->parts_dealt + i) % count;
        input_part part = input_part_at(s->input, index);
        if (strcmp(part.name, name) == 0) {
            s->parts_dealt = index + 1;
            *out = (dealt_bytes){part.bytes, part.size};
            return true;
        }
    }
    return false;
}

static dealt_bytes take_raw(seed *s, uint64_t most)
{
    size_t count = input_part_count(s->input);
    input_part raw = count ? seed_leftover(s, count - 1) : (input_part){0};
    if (!raw.bytes || raw.name[0])
        return (dealt_bytes){NULL, 0};
    size_t size = raw.size < most ? raw.size : (size_t)most;
    s->raw_dealt += size;
    return (dealt_bytes){raw.bytes, size};
}

static bool is_used_up(const seed *s)
{
    for (size_t i = 0; i < input_part_count(s->input); i++)
        if (seed_leftover(s, i).bytes)
            return false;
    return true;
}

bool seed_deal(heap *h, seed *s, const char *name, uint64_t least, uint64_t most,
               error_record *misfit)
{
    dealt_bytes found;
    name = namer_next(h, &s->names, name);
    if (!find_part(s, name, &found))
        found = take_raw(s, most);
    bool fits = found.size >= least && found.size <= most;
    fits = fits || (!found.bytes && input_is_open_ended(s->input) && is_used_up(s));
    if (!fits)
        error_set(misfit, SX_ERROR_ARGUMENT,
                  "the input does not fit: it has %zu bytes for \"%s\", which takes %s%" PRIu64,
                  found.size, name,
                  least == most        ? ""
                  : found.size < least ? "at least "
                                       : "at most ",
                  found.size < least ? least : most);
    if (found.size > most)
        found.size = (size_t)most;
    (void)vector_push(h, &s->dealt, found);
    return fits;
}

uint64_t dealt_number(dealt_bytes dealt, const number_type *type, uint64_t least, uint64_t most)
{
    uint64_t number = 0;
    for (size_t i = 0; i < dealt.size; i++)
        number |= (uint64_t)dealt.bytes[i] << 8 * (type->big_endian ? type->bytes - 1 - i : i);
    return number < least || number > most ? least + number % (most - least + 1) : number;
}

static bool complete_number(heap *h, seed *s, const number_type *type)
{
    uint8_t *bytes = heap_alloc(h, type->bytes);
    if (!bytes || !vector_push(h, &s->completions, bytes)) {
        heap_free(h, bytes);
        return false;
    }
    vector_last(&s->dealt) = (dealt_bytes){bytes, type->bytes};
    return true;
}

void seed_correct_number(heap *h, seed *s, const number_type *type, uint64_t number)
{
    if (vector_last(&s->dealt).size < type->bytes && !complete_number(h, s, type))
        return;
    uint8_t *own = (uint8_t *)vector_last(&s->dealt).bytes; /* the seed has its own copy */
    for (size_t i = 0; i < type->bytes; i++)
        own[i] = (uint8_t)(number >> 8 * (type->big_endian ? type->bytes - 1 - i : i));
}

input_part seed_leftover(const seed *s, size_t index)
{
    input_part part = input_part_at(s->input, index);
    if (part.name[0] ? namer_has_given(&s->names, part.name) : s->raw_dealt == part.size)
        return (input_part){0};
    if (!part.name[0]) {
        part.bytes += s->raw_dealt;
        part.size -= s->raw_dealt;
    }
    return part;
}
