#include "report/ktest.h"

#include <errno.h>
#include <string.h>

#include "support/hash.h"
#include "support/map.h"

enum { MAGIC_BYTES = 5, NUMBER_BYTES = 4, NEWEST_VERSION = 3, SUFFIX_BYTES = 24 };
enum { MOST_OBJECTS = 1 << 22 };

static const char magic[] = "KTEST", old_magic[] = "BOUT\n";

/* KLEE's tools take the first argument for the program's name and pass the others to it, so only
 * the first has room for our notes: "symexe:i32,bytes", or "symexe-loose:i32,bytes". */
static const char exact_program[] = "symexe:", loose_program[] = "symexe-loose:";
static const char bytes_tag[] = "bytes", raw_tag[] = "raw";

/* KLEE cannot read an empty name. */
static const char raw_name[] = "data", missing_name[] = "unnamed";

/* Names by their hashes, each with the last number that it gave to a repeat. */
typedef map name_counts;

static uint64_t hash_prefix(const char *text, size_t length)
{
    uint64_t hash = length;
    for (size_t i = 0; i < length; i++)
        hash = hash_join(hash, (unsigned char)text[i]);
    return hash;
}

static uint64_t *count_of(heap *h, name_counts *counts, const char *name, size_t length)
{
    return map_insert(h, counts, hash_prefix(name, length));
}

static void write_number(writer *w, size_t number)
{
    char bytes[NUMBER_BYTES];
    for (size_t i = 0; i < NUMBER_BYTES; i++)
        bytes[i] = (char)(number >> 8 * (NUMBER_BYTES - 1 - i));
    write_bytes(w, bytes, sizeof bytes);
}

static void write_string(writer *w, const void *bytes, size_t size)
{
    write_number(w, size);
    write_bytes(w, bytes, size);
}

static void write_program(writer *w, const sx_input *input)
{
    write_text(w, input_is_loose(input) ? loose_program : exact_program);
    for (size_t i = 0; i < input_part_count(input); i++) {
        input_part part = input_part_at(input, i);
        const number_type *type = input_part_type(part);
        write_text(w, i ? "," : "");
        write_text(w, !*part.name ? raw_tag : type ? type->name : bytes_tag);
    }
}

/* KLEE's replay insists on the name that the program gave, so "x#2" is written as "x" wherever
 * reading will restore it. Returns how much of the name to write; 0 when memory runs out. */
static size_t written_length(heap *h, name_counts *counts, const char *name)
{
    size_t length = strlen(name);
    uint64_t *count = count_of(h, counts, name, length);
    if (!count)
        return 0;
    const char *mark = strrchr(name, '#');
    if (++*count > 1 || !mark)
        return length;
    uint64_t *repeats = map_find(counts, hash_prefix(name, (size_t)(mark - name)));
    char suffix[SUFFIX_BYTES];
    writer w = writer_to_buffer(suffix, sizeof suffix);
    write_format(&w, "#%llu", repeats ? (unsigned long long)*repeats + 1 : 0);
    if (!repeats || strcmp(mark, suffix) != 0)
        return length;
    ++*repeats;
    return (size_t)(mark - name);
}

static bool write_objects(writer *w, heap *h, const sx_input *input, bool has_repeats)
{
    name_counts counts = {0};
    size_t i = 0, count = input_part_count(input);
    write_number(w, count);
    for (; i < count; i++) {
        input_part part = input_part_at(input, i);
        const char *name = *part.name ? part.name : raw_name;
        size_t length = has_repeats && *part.name ? written_length(h, &counts, name) : strlen(name);
        if (!length)
            break;
        write_string(w, name, length);
        write_string(w, part.bytes, part.size);
    }
    map_free(h, &counts);
    return i == count;
}

bool ktest_encode(heap *h, const sx_input *input, byte_vector *encoded)
{
    enum { HEADER_BYTES = MAGIC_BYTES + 6 * NUMBER_BYTES };
    writer program = writer_to_buffer(NULL, 0);
    write_program(&program, input);
    size_t room = HEADER_BYTES + program.length + 1;
    bool has_repeats = false;
    for (size_t i = 0; i < input_part_count(input); i++) {
        input_part part = input_part_at(input, i);
        if (part.size > UINT32_MAX || i == MOST_OBJECTS) {
            errno = EFBIG;
            return false;
        }
        room += NUMBER_BYTES + strlen(part.name) + sizeof raw_name + NUMBER_BYTES + part.size;
        has_repeats = has_repeats || strchr(part.name, '#');
    }
    if (vector_reserve(h, encoded, room)) {
        writer w = writer_to_buffer(encoded->items, room);
        write_text(&w, magic);
        write_number(&w, NEWEST_VERSION);
        write_number(&w, 1);
        write_number(&w, program.length);
        write_program(&w, input);
        write_number(&w, 0); /* no symbolic arguments, */
        write_number(&w, 0); /* of no length */
        if (write_objects(&w, h, input, has_repeats)) {
            encoded->count = w.length;
            return true;
        }
    }
    errno = ENOMEM;
    return false;
}

typedef struct {
    const char *bytes;
    size_t size;
} span;

typedef struct {
    span rest;
    const char *problem; /* the first; from then on everything reads as empty */
    heap memory;
    name_counts counts;
    VECTOR(input_part) parts; /* their names are in `memory` */
} reader;

static void reject(reader *r, const char *problem)
{
    r->problem = r->problem ? r->problem : problem;
    r->rest.size = 0;
}

static span read_span(reader *r, size_t size, const char *problem)
{
    if (size > r->rest.size) {
        reject(r, problem);
        size = 0;
    }
    span taken = {r->rest.bytes, size};
    r->rest = (span){taken.bytes + size, r->rest.size - size};
    return taken;
}

static size_t read_number(reader *r, const char *problem)
{
    span digits = read_span(r, NUMBER_BYTES, problem);
    size_t number = 0;
    for (size_t i = 0; i < digits.size; i++)
        number = number << 8 | (unsigned char)digits.bytes[i];
    return number;
}

static span read_string(reader *r, const char *problem)
{
    return read_span(r, read_number(r, problem), problem);
}

static bool take_prefix(span *s, const char *prefix)
{
    size_t length = strlen(prefix);
    if (s->size < length || memcmp(s->bytes, prefix, length) != 0)
        return false;
    *s = (span){s->bytes + length, s->size - length};
    return true;
}

static bool equals(span s, const char *text) { return take_prefix(&s, text) && !s.size; }

/* Returns the first argument. */
static span read_header(reader *r)
{
    static const char cut[] = "it ends inside its header or its arguments";
    if (!take_prefix(&r->rest, magic) && !take_prefix(&r->rest, old_magic))
        reject(r, "it does not start with KTEST");
    size_t version = read_number(r, cut);
    if (version < 1)
        reject(r, "its version is not 1, 2 or 3");
    if (version > NEWEST_VERSION)
        reject(r, "its version is not 1, 2 or 3, so it is damaged or needs a newer libsymexe");
    span program = {"", 0};
    for (size_t i = 0, count = read_number(r, cut); i < count && !r->problem; i++) {
        span argument = read_string(r, cut);
        program = i == 0 ? argument : program;
    }
    if (version >= 2)
        read_span(r, (size_t)2 * NUMBER_BYTES, cut);
    return program;
}

static span next_tag(span *tags)
{
    const char *comma = memchr(tags->bytes, ',', tags->size);
    span tag = {tags->bytes, comma ? (size_t)(comma - tags->bytes) : tags->size};
    *tags = (span){tag.bytes + tag.size, tags->size - tag.size};
    take_prefix(tags, ",");
    return tag;
}

static sx_type type_tagged(span tag, size_t size)
{
    const number_type *described;
    for (sx_type type = SX_U8; (described = number_type_of(type)); type++)
        if (equals(tag, described->name) && described->bytes == size)
            return type;
    return SX_VOID;
}

/* Appends "#2", "#3", ... if the name is taken. Returns false when memory runs out. */
static bool make_unique(reader *r, char *name, size_t length)
{
    uint64_t *count = count_of(&r->memory, &r->counts, name, length);
    if (!count || ++*count == 1)
        return count != NULL;
    for (;; ++*count) {
        writer w = writer_to_buffer(name + length, SUFFIX_BYTES);
        write_format(&w, "#%llu", (unsigned long long)*count);
        uint64_t key = hash_prefix(name, length + w.length);
        if (!map_find(&r->counts, key))
            return map_set(&r->memory, &r->counts, key, 1);
    }
}

static void read_object(reader *r, span tag, bool is_last)
{
    span name = read_string(r, "it ends inside an object's name");
    span contents = read_string(r, "it ends inside an object's bytes");
    if (memchr(name.bytes, '\0', name.size))
        reject(r, "an object's name holds a zero byte");
    bool is_raw = is_last && equals(tag, raw_tag);
    if (is_raw)
        name.size = 0;
    else if (!name.size)
        name = (span){missing_name, strlen(missing_name)};
    char *copy = heap_zeroed(&r->memory, name.size + SUFFIX_BYTES, 1);
    if (!copy)
        return;
    memcpy(copy, name.bytes, name.size);
    input_part part = {copy, type_tagged(tag, contents.size), (const uint8_t *)contents.bytes,
                       contents.size};
    if (!make_unique(r, copy, name.size) || !vector_push(&r->memory, &r->parts, part))
        heap_free(&r->memory, copy);
}

sx_input *ktest_decode(const char *bytes, size_t size, const char *file, error_record *error)
{
    reader r = {.rest = {bytes, size}};
    span tags = read_header(&r);
    bool loose = take_prefix(&tags, loose_program);
    if (!loose && !take_prefix(&tags, exact_program))
        tags.size = 0;
    size_t count = read_number(&r, "it ends before its objects");
    if (count > r.rest.size / NUMBER_BYTES / 2)
        reject(&r, "it is too short for its number of objects");
    if (count > MOST_OBJECTS)
        reject(&r, "it has more objects than the limit of 4194304");
    for (size_t i = 0; i < count && !r.problem && !r.memory.exhausted; i++)
        read_object(&r, next_tag(&tags), i + 1 == count);
    if (r.rest.size && !r.memory.exhausted)
        reject(&r, "there are bytes after its last object");

    sx_input *input = NULL;
    if (r.problem)
        error_set(error, SX_ERROR_FORMAT, "%s is not a valid .ktest file: %s",
                  excerpt_of(file).text, r.problem);
    else if (r.memory.exhausted || !(input = input_new(r.parts.items, r.parts.count)))
        error_set(error, SX_ERROR_MEMORY, "out of memory");
    else if (loose)
        input_set_loose(input);
    for (size_t i = 0; i < r.parts.count; i++)
        heap_free(&r.memory, (void *)r.parts.items[i].name);
    vector_free(&r.memory, &r.parts);
    map_free(&r.memory, &r.counts);
    return input;
}
