/* ELF notes: an id that is found stands in the data, right after its owner's name. */
#include <stdlib.h>
#include <string.h>

#include "parsers/targets.h"
#include "support/build_id.h"

void fuzz_build_id(const char *data, size_t size)
{
    char *notes = exact_copy(data, size);
    for (uint64_t alignment = 4; alignment <= 8; alignment += 4) {
        build_id id = {0};
        build_id_read(notes, size, alignment, &id);
        bool found = !id.size;
        for (size_t at = sizeof "GNU"; at + id.size <= size && !found; at += 4)
            found = memcmp(data + at - sizeof "GNU", "GNU", sizeof "GNU") == 0 &&
                    memcmp(data + at, id.bytes, id.size) == 0;
        REQUIRE(found && id.size <= LONGEST_BUILD_ID);
    }
    free(notes);
}
