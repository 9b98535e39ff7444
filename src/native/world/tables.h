/* What a kernel would know of a process: tables of descriptors, files and the like.
 *
 * They lie in the path's ordinary memory, so forks, snapshots and shards need nothing more. They
 * start as zeros, which stand for a process that has done nothing yet. */
#ifndef NATIVE_WORLD_TABLES_H
#define NATIVE_WORLD_TABLES_H

#include "native/arithmetic.h"

/* From 1; 0 is none. */
typedef uint64_t row;

enum { MOST_ROWS = 255 };

/* The first column of each table is its key, which is 0 in a row that is free. */
typedef enum {
    DESCRIPTOR_OPENING, /* see descriptors.c */
    DESCRIPTOR_FLAGS,

    /* What one open() makes, and dup() shares. */
    OPENING_NODE,
    OPENING_OUTLET, /* the node that writing goes to, or 0 */
    OPENING_FLAGS,
    OPENING_OFFSET,

    /* A file, a folder, a pipe, a device or a socket. */
    NODE_KIND,
    NODE_MODE, /* its permissions; a socket's type */
    NODE_SIZE,
    NODE_DATA,     /* the address of its bytes; of the address that a socket is bound to */
    NODE_GROWS,    /* whether those are its own, with zeros after them */
    NODE_TAKEN,    /* how many bytes have left a pipe */
    NODE_PARENT,   /* of a folder */
    NODE_OUTSIDE,  /* the address of its absolute name, if it was there before the run */
    NODE_RELIABLE, /* it is the system's data, which "io-failures" leaves alone */
    NODE_FAMILY,   /* of a socket */
    NODE_PEER,     /* where the address lies that a socket is connected to, once that is known */
    NODE_PEER_SIZE,
    NODE_STATE, /* of a socket */

    /* A name in a folder. */
    ENTRY_FOLDER,
    ENTRY_NAME,
    ENTRY_LENGTH,
    ENTRY_NODE, /* 0 once it is removed, so that it hides a file from before the run */

    MAPPING_ADDRESS,
    MAPPING_LENGTH,
    MAPPING_NODE, /* if it is shared with a file */
    MAPPING_OFFSET,
    MAPPING_WRITABLE,

    /* What epoll_ctl() adds. */
    WATCH_POLLER, /* its opening */
    WATCH_OPENING,
    WATCH_DESCRIPTOR,
    WATCH_EVENTS,
    WATCH_DATA,

    PACKET_DATA,
    PACKET_SIZE,
    PACKET_TAKEN,

    COLUMN_COUNT
} column;

value cell(machine *m, column c, row r);
void set_cell(machine *m, column c, row r, value x);

/* For the columns that hold no symbolic value. */
uint64_t number_in(machine *m, column c, row r);
void set_number(machine *m, column c, row r, uint64_t number);

/* The highest row of the column's table that was ever in use. */
row last_row(machine *m, column c);
void reach_row(machine *m, column c, row r);

/* A row of zeros but for its key. The path gives up if the table is full. */
row add_row(machine *m, column key, value x);

/* The first row in use after `after` that has the number in that column, or 0. */
row find_row(machine *m, column c, uint64_t number, row after);

/* A number of the path's that is in no table. */
uint64_t variable_named(machine *m, const char *name);
void set_variable_named(machine *m, const char *name, uint64_t number);

/* A string of the host's as one of the path's, and the other way round, in scratch memory. */
value text_to_path(machine *m, const char *text);
char *text_from_path(machine *m, value text);

#endif
