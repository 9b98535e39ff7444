/* The system's zlib: inflate() must survive any raw deflate stream, give a documented status and
 * account for its output. The bound is the stream's size. */
#define ZLIB_CONST
#include <assert.h>
#include <stdlib.h>

#include <zlib.h>

#include "study.h"

enum { OUTPUT_BYTES = 16 };

static int decompress(const uint8_t *data, size_t size)
{
    uint8_t *output = malloc(OUTPUT_BYTES);
    z_stream stream = {
        .next_in = data, .avail_in = size, .next_out = output, .avail_out = OUTPUT_BYTES};
    int status = inflateInit2(&stream, -MAX_WBITS);
    assert(output && status == Z_OK);
    status = inflate(&stream, Z_FINISH);
    assert(status == Z_STREAM_END || status == Z_BUF_ERROR || status == Z_DATA_ERROR);
    assert(stream.total_out + stream.avail_out == OUTPUT_BYTES);
    inflateEnd(&stream);
    free(output);
    return status;
}

const study this_study = {.target = decompress, .bound = 3, .options = "search=best-first"};
