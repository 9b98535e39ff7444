/* A value in the shared cache is believed only if writing its answer gives the very same bytes. The
 * data is tried as a whole value, and as what follows the query, with a right checksum. */
#include <stdlib.h>
#include <string.h>

#include "parsers/targets.h"
#include "solver/sharing.h"
#include "support/digest.h"

static void try_value(described *d, const void *bytes, size_t size)
{
    uint8_t *value = exact_copy(bytes, size);
    encoder *written = &d->entry.out;
    size_t asked = written->bytes.count;
    answer found = entry_read(&d->entry, &d->problem, value, size);
    if (found != ANSWER_UNDECIDED) {
        REQUIRE(entry_finish(&d->entry, &d->problem, found));
        REQUIRE(written->bytes.count == size && memcmp(written->bytes.items, value, size) == 0);
        written->bytes.count = asked;
    }
    free(value);
}

void fuzz_cache_entry(const char *data, size_t size)
{
    static rig r;
    static described d;
    if (!d.entry.out.bytes.count) {
        REQUIRE(rig_start(&r, BACKEND_AUTO, STAGE_ALL));
        describe(&d, &r, factoring(&r, 0, COMPOSITE));
    }
    try_value(&d, data, size);

    size_t asked = d.entry.out.bytes.count, covered = asked + size;
    uint8_t *value = malloc(covered + sizeof(uint64_t));
    REQUIRE(value);
    memcpy(value, d.entry.out.bytes.items, asked);
    memcpy(value + asked, data, size);
    for (unsigned i = 0; i < sizeof(uint64_t); i++)
        value[covered + i] = (uint8_t)(digest_of(value, covered) >> 8 * i);
    try_value(&d, value, covered + sizeof(uint64_t));
    free(value);
}
