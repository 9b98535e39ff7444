/* The folder of the option "out": corpus/, faults/, shards/, report.json and coverage.info. */
#ifndef REPORT_FOLDER_H
#define REPORT_FOLDER_H

#include <inttypes.h>

#include <symexe/report.h>

#include "support/error.h"
#include "support/heap.h"

#define DRAFT_NAME "report.json.partial"
#define SHARDS_SHELF "shards"
#define SHARD_NAME "%04" PRIu64 ".shard"
#define LEDGER_NAME "ledger"

typedef struct folder folder;

typedef struct {
    const char *name;
    bool raw;
    /* It goes on from the run there: the shards stay until a new ledger replaces them, and so do
     * the first `corpus_count` inputs. */
    bool resumes;
    uint64_t corpus_count;
} folder_start;

/* Makes the folder, or empties one that holds only an earlier run's results. One with any other
 * content is refused and left as it was. Inputs are saved as raw bytes or else as .ktest. */
folder *folder_open(heap *h, folder_start start, error_record *error);
void folder_close(folder *f);

sx_status folder_add_to_corpus(folder *f, const sx_input *input, error_record *error);

/* The same, but the file may be written as late as the next flush, ledger or report. */
sx_status folder_queue_for_corpus(folder *f, const sx_input *input, error_record *error);
sx_status folder_flush_corpus(folder *f, error_record *error);

/* Returns the file's name, with the folder's in front, valid until the next call; or NULL. */
const char *folder_add_fault(folder *f, const sx_input *input, error_record *error);

bool folder_is_raw(const folder *f);
uint64_t folder_corpus_count(const folder *f);
void folder_corpus_name(const char *folder_name, uint64_t number, bool raw, char *name,
                        size_t room);

/* The number that the next shard gets. */
uint64_t folder_next_shard(const folder *f);
sx_status folder_add_shard(folder *f, const void *bytes, size_t size, error_record *error);

/* Replaces the ledger whole, or not at all, and then removes the shards of earlier ones. */
sx_status folder_set_ledger(folder *f, const void *bytes, size_t size, error_record *error);
sx_status folder_remove_shards(folder *f, error_record *error); /* and the ledger */

/* Writes coverage.info if there is any, and replaces report.json whole, or not at all. Its file
 * names are relative to the folder. */
sx_status folder_write_report(folder *f, const sx_report *report, error_record *error);

#endif
