/* What must be the same for the parts of a search to add up to one verdict. */
#ifndef EXPLORE_SHARE_FINGERPRINT_H
#define EXPLORE_SHARE_FINGERPRINT_H

#include "explore/run.h"
#include "support/codec.h"

typedef struct {
    uint64_t binaries; /* those that hold the code under test */
    uint64_t subject;  /* the function, its sizes, and the option "label" */
    uint64_t options;  /* those that change what counts as a fault or a proof */
    uint64_t state;    /* the variables and modes that a path starts with, or UNKNOWN_STATE */
} fingerprint;

/* Format 1 has none. It agrees with any. */
enum { UNKNOWN_STATE = 0 };

/* Returns false where the subject or the platform cannot be recognised again, or when memory runs
 * out. */
bool fingerprint_of(sx_context *cx, const subject *s, fingerprint *out);

uint64_t options_digest(const options *o); /* the field `options` */

/* NULL if they are the same; else the words for how they differ, such as "other options". */
const char *fingerprint_difference(const fingerprint *a, const fingerprint *b);

void put_fingerprint(encoder *e, const fingerprint *f);
fingerprint take_fingerprint(decoder *d, uint64_t format);

#endif
