/* Digests of a binary's variables, which a build id or a hash of its code does not cover. */
#ifndef EXPLORE_SHARE_START_STATE_H
#define EXPLORE_SHARE_START_STATE_H

#include <link.h>
#include <stddef.h>
#include <stdint.h>

/* Where a binary under test is loaded. */
typedef struct {
    uintptr_t start, end;
    uint64_t identity;
} placement;

/* Their first values, from the binary's file. */
uint64_t digest_initial_data(const struct dl_phdr_info *binary);

/* Their values now. Addresses change from process to process, so a pointer into one of `placed`
 * counts as its offset there, and all other pointers count as one. */
uint64_t digest_current_data(const struct dl_phdr_info *binary, const placement *placed,
                             size_t count);

#endif
