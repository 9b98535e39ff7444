/* DIR/shards: the files by which a search goes on elsewhere or later. A shard holds subspaces that
 * are still to explore. The ledger says which shard the run explored, what it found, and which
 * shards it left; it is written last, so that it always tells the truth. See docs/formats.md. */
#ifndef EXPLORE_SHARE_LEDGER_H
#define EXPLORE_SHARE_LEDGER_H

#include "explore/share/fingerprint.h"
#include "explore/share/shard.h"

enum { WHOLE_SEARCH = 0, FILE_NAME_BYTES = OPTION_TEXT_BYTES + 64 };

typedef struct {
    char text[FILE_NAME_BYTES];
} file_name;

typedef struct {
    uint64_t id; /* its file's checksum */
    uint64_t number;
} shard_name;

typedef struct {
    file_name name;
    char *bytes;
    fingerprint print;
    uint64_t explored; /* a shard's id, or WHOLE_SEARCH */
    bool raw;
    uint64_t corpus_count;
    VECTOR(shard_name) left;
    decoder findings;
} ledger;

/* Each of these returns false after recording an error. */

/* `folder_name` is that of the option "out". */
bool ledger_read(sx_context *cx, const char *folder_name, ledger *out);
void ledger_free(heap *h, ledger *l);

/* Adds its findings to the report and, from `folder_name` unless that is NULL, its corpus. */
bool ledger_adopt(sx_context *cx, const ledger *l, const char *folder_name);

/* Writes the subspaces as up to `shard_count` shards, then the ledger, into the report's folder. */
bool ledger_write(sx_context *cx, const fingerprint *print, uint64_t explored,
                  const subspace_list *subspaces, size_t shard_count);

/* The same for shards whose subspaces have been put already. */
typedef VECTOR(encoder) shard_list;
bool ledger_write_shards(sx_context *cx, const fingerprint *print, uint64_t explored,
                         const shard_list *shards);

/* Removes the ledger and the shards from the report's folder. */
bool ledger_remove(sx_context *cx);

/* Appends a shard's subspaces, which must be for `print`, and gives its id. */
bool shard_read(sx_context *cx, const char *file, const fingerprint *print, subspace_list *out,
                uint64_t *id);

file_name shard_file(const char *folder_name, uint64_t number);

bool is_same_file(const char *a, const char *b);

#endif
