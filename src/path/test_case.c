#include "path/test_case.h"

#include <string.h>

#include "path/input_record.h"
#include "path/seed.h"
#include "path/witness.h"
#include "support/size_limits.h"

/* The solver may pick gigabytes where a few bytes would do. */
enum { SIZE_WORTH_SHORTENING = 1 << 16 };

typedef VECTOR(input_part) part_list;

static bool has_long_buffer(path *p, const model *m, const chain_items *records)
{
    for (size_t i = 0; i < records->count; i++) {
        const input_record *record = records->items[i];
        uint64_t usual = p->seed ? p->seed->dealt.items[i].size : 0;
        if (record->size_variables &&
            term_evaluate(path_pool(p), record->size, m) > usual + SIZE_WORTH_SHORTENING)
            return true;
    }
    return false;
}

static bool fits_limit(path *p, const model *m, const chain_items *records)
{
    uint64_t room = LARGEST_INPUT;
    for (size_t i = 0; i < records->count; i++) {
        const input_record *record = records->items[i];
        uint64_t size = term_evaluate(path_pool(p), record->size, m);
        if (size > room) {
            path_note_gap(p, "a test case would be above the limit of 1 GiB, and was not made");
            return false;
        }
        room -= size;
    }
    return true;
}

static sx_input *lay_out(path *p, const model *m, const chain_items *records)
{
    heap *h = &p->shared->heap;
    namer names = {0};
    part_list parts = {0};
    for (size_t i = 0; i < records->count; i++) {
        const input_record *record = records->items[i];
        uint64_t size = term_evaluate(path_pool(p), record->size, m);
        input_part part = {namer_next(h, &names, record->name), record->type, NULL, (size_t)size};
        (void)vector_push(h, &parts, part);
    }
    for (size_t i = 0; p->seed && !p->seed->is_guess && i < input_part_count(p->seed->input); i++) {
        input_part rest = seed_leftover(p->seed, i);
        if (rest.bytes)
            (void)vector_push(h, &parts, rest);
    }
    sx_input *input = h->exhausted ? NULL : input_new(parts.items, parts.count);
    h->exhausted |= !input;
    vector_free(h, &parts);
    namer_free(h, &names);
    return input;
}

static void fill_in(path *p, const model *m, const chain_items *records, sx_input *input)
{
    for (size_t i = 0; i < records->count; i++) {
        const input_record *record = records->items[i];
        uint8_t *bytes = input_part_bytes(input, i);
        size_t size = input_part_at(input, i).size;
        if (record->bytes == BYTES_VARIABLES) {
            for (size_t at = 0; at < size; at++)
                bytes[at] = model_get(m, record->first_variable + (uint32_t)at);
        } else if (p->now.filler && !p->seed) {
            memset(bytes, model_get(m, p->now.filler - 1), size);
        } else if (p->seed && p->seed->dealt.items[i].size) {
            dealt_bytes dealt = p->seed->dealt.items[i];
            memcpy(bytes, dealt.bytes, dealt.size < size ? dealt.size : size);
        }
    }
    /* Newest first, so that where two reads met, the earlier one's byte stays. */
    for (const chain *at = p->now.late_bytes; at; at = at->earlier) {
        const late_run *run = (const late_run *)at;
        size_t size = input_part_at(input, run->input).size;
        for (uint32_t i = 0; i < run->count; i++) {
            uint64_t offset = late_offset_in(path_pool(p), run, i, m);
            if (offset < size)
                input_part_bytes(input, run->input)[offset] = model_get(m, run->first_variable + i);
        }
    }
}

sx_input *path_test_case(path *p, model *m, term condition)
{
    heap *h = &p->shared->heap;
    chain_items records = {0};
    if (h->exhausted || !chain_list(h, p->now.inputs, &records))
        return NULL;
    m = model_share(m);
    if (has_long_buffer(p, m, &records))
        witness_shorten(p, condition, &m);
    sx_input *input = fits_limit(p, m, &records) ? lay_out(p, m, &records) : NULL;
    if (input) {
        fill_in(p, m, &records, input);
        if (p->seed && !p->seed->is_guess &&
            (p->drive == DRIVE_SEEDED || input_is_loose(p->seed->input)))
            input_set_loose(input);
    }
    model_release(path_pool(p), m);
    vector_free(h, &records);
    return input;
}
