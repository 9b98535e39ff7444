#include "explore/share/ledger.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "explore/share/outcome.h"
#include "report/input.h"
#include "support/text.h"

#define SHARD_KIND "symexe shard"
#define LEDGER_KIND "symexe ledger"

static bool fail_with(sx_context *cx, const error_record *error)
{
    context_fail(cx, cx->call, error->status, "%s", error->message);
    return false;
}

static bool check_decoded(sx_context *cx, const decoder *d, const char *file)
{
    if (!context_out_of_memory(cx, cx->call) && d->failed)
        context_fail(cx, cx->call, SX_ERROR_FORMAT, "%s is damaged", excerpt_of(file).text);
    return cx->error.status == SX_OK;
}

bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

file_name shard_file(const char *folder_name, uint64_t number)
{
    file_name name;
    snprintf(name.text, sizeof name.text, "%s/" SHARDS_SHELF "/" SHARD_NAME, folder_name, number);
    return name;
}

bool ledger_read(sx_context *cx, const char *folder_name, ledger *out)
{
    file_name name;
    error_record error;
    file_label label;
    *out = (ledger){0};
    snprintf(name.text, sizeof name.text, "%s/" SHARDS_SHELF "/" LEDGER_NAME, folder_name);
    if (access(folder_name, F_OK) == 0 && access(name.text, F_OK) != 0) {
        context_fail(cx, cx->call, SX_ERROR_IO,
                     "%s holds no " SHARDS_SHELF "/" LEDGER_NAME ", as the folder of a split, of a "
                     "shard's run or of a run that stopped at a limit does",
                     excerpt_of(folder_name).text);
        return false;
    }
    decoder *d = &out->findings;
    if (!(out->bytes = file_unseal(name.text, LEDGER_KIND, d, &label, &error)))
        return fail_with(cx, &error);
    out->print = take_fingerprint(d, label.format);
    out->explored = take_number(d);
    out->raw = take_below(d, 2);
    out->corpus_count = take_number(d);
    for (size_t count = take_count(d); count > 0; count--) {
        shard_name shard = {.id = take_number(d)};
        shard.number = take_number(d);
        (void)vector_push(&cx->shared.heap, &out->left, shard);
    }
    out->name = name;
    return check_decoded(cx, d, name.text);
}

void ledger_free(heap *h, ledger *l)
{
    free(l->bytes);
    vector_free(h, &l->left);
    l->bytes = NULL;
}

static bool copy_corpus(sx_context *cx, const ledger *l, const char *folder_name)
{
    for (uint64_t number = 1; cx->folder && number <= l->corpus_count; number++) {
        file_name name;
        error_record error;
        folder_corpus_name(folder_name, number, l->raw, name.text, sizeof name.text);
        sx_input *input = input_read(name.text, &error);
        bool copied = input && folder_add_to_corpus(cx->folder, input, &error) == SX_OK;
        sx_input_free(input);
        if (!copied)
            return fail_with(cx, &error);
    }
    return true;
}

bool ledger_adopt(sx_context *cx, const ledger *l, const char *folder_name)
{
    decoder d = l->findings;
    findings_count_paths(cx->shared.findings, take_number(&d));
    for (size_t count = take_count(&d); count > 0 && !d.failed; count--)
        take_fault(&d, cx);
    take_remarks(&d, cx);
    take_statistics(&d, cx, false);
    d.failed |= decoder_left(&d) != 0;
    return check_decoded(cx, &d, l->name.text) && (!folder_name || copy_corpus(cx, l, folder_name));
}

static void put_findings(encoder *e, sx_context *cx)
{
    const findings *f = cx->shared.findings;
    put_number(e, findings_paths(f));
    put_number(e, findings_fault_count(f));
    for (size_t i = 0; i < findings_fault_count(f); i++)
        put_fault(e, f, i);
    put_remarks(e, cx);
    put_statistics(e, cx);
}

/* Appends the shard's name to the ledger in `names`. */
static bool write_shard(sx_context *cx, encoder *names, const fingerprint *print, uint64_t parent,
                        const encoder *subspaces)
{
    encoder e = {.heap = names->heap};
    error_record error;
    uint64_t number = folder_next_shard(cx->folder);
    file_begin(&e, SHARD_KIND);
    put_fingerprint(&e, print);
    put_number(&e, parent);
    put_number(&e, number);
    put_raw(&e, subspaces->bytes.items, subspaces->bytes.count);
    put_number(names, file_seal(&e));
    put_number(names, number);
    bool written = !context_out_of_memory(cx, cx->call) &&
                   (folder_add_shard(cx->folder, e.bytes.items, e.bytes.count, &error) == SX_OK ||
                    fail_with(cx, &error));
    encoder_free(&e);
    return written;
}

bool ledger_write_shards(sx_context *cx, const fingerprint *print, uint64_t explored,
                         const shard_list *shards)
{
    encoder e = {.heap = &cx->shared.heap};
    error_record error;
    file_begin(&e, LEDGER_KIND);
    put_fingerprint(&e, print);
    put_number(&e, explored);
    put_number(&e, folder_is_raw(cx->folder));
    put_number(&e, folder_corpus_count(cx->folder));
    put_number(&e, shards->count);
    bool written = true;
    for (size_t i = 0; written && i < shards->count; i++)
        written = write_shard(cx, &e, print, explored, &shards->items[i]);
    put_findings(&e, cx);
    file_seal(&e);
    written = written && !context_out_of_memory(cx, cx->call) &&
              (folder_set_ledger(cx->folder, e.bytes.items, e.bytes.count, &error) == SX_OK ||
               fail_with(cx, &error));
    encoder_free(&e);
    return written;
}

bool ledger_write(sx_context *cx, const fingerprint *print, uint64_t explored,
                  const subspace_list *subspaces, size_t shard_count)
{
    heap *h = &cx->shared.heap;
    shard_list shards = {0};
    if (shard_count > subspaces->count)
        shard_count = subspaces->count;
    for (size_t i = 0, done = 0; i < shard_count && vector_push(h, &shards, (encoder){.heap = h});
         i++) {
        size_t count = (subspaces->count - done) / (shard_count - i);
        put_subspaces(&shards.items[i], &cx->shared.pool, subspaces->items + done, count);
        done += count;
    }
    bool written = ledger_write_shards(cx, print, explored, &shards);
    while (shards.count)
        encoder_free(&vector_pop(&shards));
    vector_free(h, &shards);
    return written;
}

bool ledger_remove(sx_context *cx)
{
    error_record error;
    return folder_remove_shards(cx->folder, &error) == SX_OK || fail_with(cx, &error);
}

bool shard_read(sx_context *cx, const char *file, const fingerprint *print, subspace_list *out,
                uint64_t *id)
{
    decoder d;
    error_record error;
    file_label label;
    char *bytes = file_unseal(file, SHARD_KIND, &d, &label, &error);
    if (!bytes)
        return fail_with(cx, &error);
    *id = label.checksum;
    fingerprint own = take_fingerprint(&d, label.format);
    take_number(&d); /* its parent and its number, which only make its id unique */
    take_number(&d);
    const char *difference = d.failed ? NULL : fingerprint_difference(&own, print);
    if (difference)
        context_fail(cx, cx->call, SX_ERROR_ARGUMENT, "%s was made for %s", excerpt_of(file).text,
                     difference);
    else
        take_subspaces(&d, &cx->shared.pool, out);
    d.failed |= decoder_left(&d) != 0;
    free(bytes);
    return check_decoded(cx, &d, file);
}
