#include "support/build_id.h"

#include <string.h>

/* Spelled out, since not every system has <elf.h>. */
typedef struct {
    uint32_t name_size, value_size, type;
} note_header;

enum { BUILD_ID_TYPE = 3 };
static const char owner[] = "GNU";

void build_id_read(const void *notes, uint64_t size, uint64_t alignment, build_id *id)
{
    const uint8_t *bytes = notes;
    uint64_t mask = alignment == 8 ? 7 : 3;
    for (uint64_t at = 0; at + sizeof(note_header) <= size;) {
        note_header note;
        memcpy(&note, bytes + at, sizeof note);
        uint64_t name = at + sizeof note, value = (name + note.name_size + mask) & ~mask;
        if (value + note.value_size > size)
            return;
        if (note.type == BUILD_ID_TYPE && note.name_size == sizeof owner &&
            memcmp(bytes + name, owner, sizeof owner) == 0 && note.value_size <= LONGEST_BUILD_ID) {
            id->size = note.value_size;
            memcpy(id->bytes, bytes + value, id->size);
        }
        at = (value + note.value_size + mask) & ~mask;
    }
}
