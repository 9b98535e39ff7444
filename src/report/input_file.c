/* Saving and loading one input, in the format that the file's name calls for. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "report/ktest.h"
#include "support/file.h"

static bool names_ktest(const char *file)
{
    const char *extension = strrchr(file, '.');
    if (!extension)
        return false;
    for (const char *wanted = ".ktest"; to_lower(*extension) == *wanted; extension++, wanted++)
        if (!*wanted)
            return true;
    return false;
}

sx_input *input_read(const char *file, error_record *error)
{
    size_t size;
    char *contents = file_read(file, LARGEST_STORED_FILE, &size, error);
    if (!contents)
        return NULL;
    sx_input *input;
    if (names_ktest(file))
        input = ktest_decode(contents, size, file, error);
    else if (!(input = input_new(&(input_part){"", SX_VOID, (uint8_t *)contents, size}, 1)))
        error_set(error, SX_ERROR_MEMORY, "out of memory");
    free(contents);
    return input;
}

sx_status sx_input_save(const sx_input *input, const char *file)
{
    if (!file)
        return SX_ERROR_ARGUMENT;
    if (!names_ktest(file)) {
        size_t size;
        const uint8_t *bytes = sx_input_bytes(input, &size);
        return file_replace(file, bytes, size) ? SX_OK : SX_ERROR_IO;
    }
    heap memory = {0};
    byte_vector encoded = {0};
    bool saved =
        ktest_encode(&memory, input, &encoded) && file_replace(file, encoded.items, encoded.count);
    int cause = errno;
    vector_free(&memory, &encoded);
    errno = cause;
    return saved ? SX_OK : memory.exhausted ? SX_ERROR_MEMORY : SX_ERROR_IO;
}
