/* The outside world of one path: files, pipes, sockets and mappings, in the path's own memory.
 *
 * It answers system calls, so the C library's own code runs on top of it, and none reaches the
 * kernel. The host's files are only ever read, and only those that outside.h names. */
#ifndef NATIVE_WORLD_WORLD_H
#define NATIVE_WORLD_WORLD_H

#include "native/machine.h"

system_call_model world_system_call;

/* These give the world an input, whose bytes are at `data`. The first returns 0 or an errno. */
int world_add_file(machine *m, value name, value data, value size);
void world_set_standard_input(machine *m, value data, value size);
void world_add_packet(machine *m, value data, value size);

/* The struct timespec before which a clock, up to CLOCK_BOOTTIME, cannot be. Waiting moves it. */
value world_last_reading(machine *m, unsigned clock);

/* Whether what is written to the descriptor, of 32 bits, is dropped and cannot fail. */
bool world_drops_output(machine *m, value descriptor);

/* Notes that output was dropped. `is_buffered` says that a real stdout would still hold it. */
void world_note_output(machine *m, bool is_buffered);
void world_note_flush(machine *m);

/* The bytes of the path's in which those two keep their notes. */
enum { OUTPUT_MARK_BYTES = 2 };
value output_mark(machine *m);

#endif
