/* A checksum is an equality between something that is computed from many bytes and a field that
 * stores it. It is no constraint on a query. After the edit, the computed side is evaluated, which
 * takes time in proportion to the bytes, and only the field is solved for.
 *
 *     stored == ~crc(body)        becomes        stored == 0x1c291ca3
 */
#ifndef HARNESS_FLIP_CHECKSUMS_H
#define HARNESS_FLIP_CHECKSUMS_H

#include "harness/flip/flipper.h"

/* Lists those that the seed passes. */
void checksums_find(flipper *f);

/* Changes a stored field of `*m` so that the wide condition holds. Returns whether it now does. */
bool checksum_meet(flipper *f, term condition, model **m);

/* Does so for each of the list that `*m` breaks. */
void checksums_repair(flipper *f, model **m);

#endif
