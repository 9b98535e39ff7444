#include "explore/share/fingerprint.h"

#include "explore/share/binaries.h"
#include "support/digest.h"
#include "support/option_table.h"

static bool changes_meaning(const char *name)
{
    return strncmp(name, "check.", strlen("check.")) == 0 ||
           keyword_index(name, strlen(name),
                         "strict|alloc-may-fail|allow-calls|allow-reads|io-failures") >= 0;
}

/* Names and values as users write them. Defaults are left out, so that options can be added. */
uint64_t options_digest(const options *o)
{
    uint64_t sum = 0;
    const option *entry;
    for (size_t i = 0; (entry = option_at(i)); i++) {
        char value[OPTION_TEXT_BYTES];
        error_record unused;
        const char *name = entry->info.name;
        if (changes_meaning(name) && options_get(o, name, value, &unused) == SX_OK &&
            strcmp(value, entry->info.default_value) != 0)
            sum += digest_add_text(digest_add_text(EMPTY_DIGEST, name), value);
    }
    return sum;
}

bool fingerprint_of(sx_context *cx, const subject *s, fingerprint *out)
{
    const options *o = &cx->shared.options;
    binary_digests binaries;
    if (!s->code)
        return false;
    if (!binaries_identify(&cx->shared.heap, s->code, &binaries)) {
        /* A body that a binding has made at run time lies in no binary. Only a label can name it.
         */
        if (!o->label[0] || cx->shared.heap.exhausted)
            return false;
        binaries = (binary_digests){0};
    }
    out->binaries = binaries.all;
    out->subject = digest_add_number(EMPTY_DIGEST, binaries.function);
    out->subject = digest_add_text(digest_add_number(out->subject, s->variant), o->label);
    out->options = options_digest(o);
    out->state = digest_add_number(digest_add_number(EMPTY_DIGEST, binaries.data), s->modes) | 1;
    return true;
}

const char *fingerprint_difference(const fingerprint *a, const fingerprint *b)
{
    bool knows_states = a->state != UNKNOWN_STATE && b->state != UNKNOWN_STATE;
    return a->binaries != b->binaries ? "other binaries"
           : a->subject != b->subject ? "another entry, size or label"
           : a->options != b->options
               ? "other options (check.*, strict, alloc-may-fail, allow-*, io-failures)"
           : knows_states && a->state != b->state ? "other data or start-up state"
                                                  : NULL;
}

void put_fingerprint(encoder *e, const fingerprint *f)
{
    put_number(e, f->binaries);
    put_number(e, f->subject);
    put_number(e, f->options);
    put_number(e, f->state);
}

fingerprint take_fingerprint(decoder *d, uint64_t format)
{
    fingerprint f;
    f.binaries = take_number(d);
    f.subject = take_number(d);
    f.options = take_number(d);
    f.state = format > 1 ? take_number(d) : UNKNOWN_STATE;
    return f;
}
