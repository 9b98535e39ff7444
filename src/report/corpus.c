/* Writes the folder's corpus. Making a file costs more than most paths do, so inputs may wait and
 * be written in batches: the engine and the kernel then each keep the processor's caches longer. */
#include <string.h>
#include <unistd.h>

#include "report/folder_layout.h"
#include "support/clock.h"

/* Whoever ends the run waits for the last batch, so each is sized by how long the one before it
 * took. The first is short, since nothing is known of the disk yet. */
#define BATCH_TIME (NANOSECONDS_PER_SECOND / 25)
enum { FIRST_BATCH = 16, MOST_WAITING_BYTES = 1 << 18 };

uint64_t folder_corpus_count(const folder *f) { return f->counts[CORPUS] + f->waiting.ends.count; }

void folder_corpus_name(const char *folder_name, uint64_t number, bool raw, char *name, size_t room)
{
    snprintf(name, room, "%s/%s/%s", folder_name, shelves[CORPUS].name,
             name_of_input(CORPUS, number, raw).text);
}

/* The kernel makes sure that a new name is absent, for which ext4 reads through up to 200 others.
 * It remembers the answer, so asking while the corpus is nearly empty saves a tenth of the time. */
static void look_names_up(const folder *f, size_t count)
{
    int host_error = errno; /* compiled code under test shares it with the library */
    for (size_t i = 1; i <= count; i++)
        (void)faccessat(f->descriptors[CORPUS],
                        name_of_input(CORPUS, f->counts[CORPUS] + i, f->raw).text, F_OK, 0);
    errno = host_error;
}

static bool write_waiting(folder *f, error_record *error)
{
    const corpus_batch *batch = &f->waiting;
    sigset_t usual;
    file_hold_signals(&usual);
    f->usual_signals = &usual;
    bool written = true;
    for (size_t i = 0, start = 0; written && i < batch->ends.count;
         start = batch->ends.items[i++]) {
        encoded_input next = {batch->bytes.items + start, batch->ends.items[i] - start, f->raw};
        written = shelve_input(f, CORPUS, next, error);
    }
    f->usual_signals = NULL;
    file_release_signals(&usual);
    return written;
}

sx_status folder_flush_corpus(folder *f, error_record *error)
{
    corpus_batch *batch = &f->waiting;
    size_t count = batch->ends.count;
    if (!count)
        return SX_OK;
    uint64_t began = clock_nanoseconds();
    if (f->counts[CORPUS] <= FIRST_BATCH && count > FIRST_BATCH)
        look_names_up(f, count);
    bool written = write_waiting(f, error);
    batch->ends.count = batch->bytes.count = 0;
    batch->most = 1 + count * BATCH_TIME / (1 + clock_nanoseconds() - began);
    return written ? SX_OK : error->status;
}

static sx_status write_at_once(folder *f, encoded_input input, error_record *error)
{
    bool written = folder_flush_corpus(f, error) == SX_OK && shelve_input(f, CORPUS, input, error);
    return written ? SX_OK : error->status;
}

sx_status folder_add_to_corpus(folder *f, const sx_input *input, error_record *error)
{
    encoded_input encoded;
    return encode_input(f, input, f->raw, &encoded, error) ? write_at_once(f, encoded, error)
                                                           : error->status;
}

sx_status folder_queue_for_corpus(folder *f, const sx_input *input, error_record *error)
{
    corpus_batch *batch = &f->waiting;
    encoded_input encoded;
    if (!encode_input(f, input, f->raw, &encoded, error))
        return error->status;
    size_t start = batch->bytes.count, end = start + encoded.size;
    if (!encoded.size || end > MOST_WAITING_BYTES ||
        !vector_reserve(f->memory, &batch->bytes, end) ||
        !vector_push(f->memory, &batch->ends, end))
        return write_at_once(f, encoded, error);
    memcpy(batch->bytes.items + start, encoded.bytes, encoded.size);
    batch->bytes.count = end;
    bool is_full = batch->ends.count >= (batch->most ? batch->most : FIRST_BATCH);
    return is_full ? folder_flush_corpus(f, error) : SX_OK;
}
