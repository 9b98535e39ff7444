/* Solves beside a fuzzer, in its process: chooses the next seed, keeps to a share of the time, and
 * holds the solved inputs until the fuzzer takes them. */
#ifndef FUZZERS_ASSISTANT_H
#define FUZZERS_ASSISTANT_H

#include <symexe/fuzz.h>

#include "seeds.h"

typedef struct assistant assistant;

/* Reads SYMEXE_OPTIONS and SYMEXE_SHARE. Returns NULL after saying why on standard error. */
assistant *sxf_assistant_new(sx_target *target);
void sxf_assistant_free(assistant *a);

sx_context *sxf_assistant_context(const assistant *a);

/* Writes a line on standard error about what it has done. */
void sxf_assistant_summarize(const assistant *a);

/* Shows it an entry of the fuzzer's corpus, which it solves once however often it is shown.
 * Returns whether it is new. */
bool sxf_assistant_offer(assistant *a, const uint8_t *bytes, size_t size);

/* The same for an input with which the fuzzer first reached a block. Those are solved sooner. */
bool sxf_assistant_offer_frontier(assistant *a, const uint8_t *bytes, size_t size);

/* Whether sxf_assistant_next() may have an input now. */
bool sxf_assistant_has_work(assistant *a);

/* A solved input of 1 to `most` bytes, valid until the next call; or NULL. It solves at most one
 * seed. */
const seed *sxf_assistant_next(assistant *a, size_t most);

#endif
