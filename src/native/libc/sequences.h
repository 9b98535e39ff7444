/* Keeps the random sequences of one path consistent. After a symbolic seed each number is a new
 * input, but equal seeds must give equal numbers:
 *
 *     srand(x); a = rand(); srand(y); b = rand();      assumes  x != y || a == b
 *
 * This only rules out what cannot happen, so forgetting a number when the record is full is sound.
 */
#ifndef NATIVE_LIBC_SEQUENCES_H
#define NATIVE_LIBC_SEQUENCES_H

#include "native/libc/call.h"

/* `family` names the generator. The seed has 32 bits, and `is_known` if its numbers are real. */
void sequence_start(machine *m, const char *family, value seed, bool is_known);

/* The next number, of which `bits` are the leading ones of the generator's state. */
void sequence_extend(machine *m, const char *family, value number, unsigned bits);

#endif
