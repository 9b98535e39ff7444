/* From a file's name to its node. A symbolic name forks once for each file that it can spell, and
 * all the names of no file stay on one path. */
#ifndef NATIVE_WORLD_NAMES_H
#define NATIVE_WORLD_NAMES_H

#include "native/world/nodes.h"

typedef enum {
    TO_USE,
    TO_CREATE,  /* the last part may be missing, or be no folder though a slash follows */
    TO_DECLARE, /* the same, and missing folders are made, and nothing is assumed */
} lookup;

typedef struct {
    int error;  /* or 0 */
    row folder; /* that holds the last part */
    row entry;  /* 0 for "/", "." and "..", and for a name that was never there */
    row node;   /* 0 if it is missing */
    span last_part;
    bool ends_in_slash;
} place;

/* A relative name starts at the descriptor `start`, which may be WORKING_FOLDER. */
place find_place(machine *m, value start, value name, lookup purpose);

/* Gives the place's name to the node, or with 0 to nothing. */
void set_place(machine *m, const place *p, row node);

row root_folder(machine *m);
row working_folder(machine *m);
void set_working_folder(machine *m, row folder);

/* The entry for a name of the host's, or 0. */
row entry_named(machine *m, row folder, const char *name);

/* Its name before the run, or NULL if the path made it. */
const char *outside_name_of(machine *m, row folder);

#endif
