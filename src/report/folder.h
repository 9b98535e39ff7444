/* The folder of the option "out": corpus/, faults/, report.json and coverage.info. */
#ifndef REPORT_FOLDER_H
#define REPORT_FOLDER_H

#include <symexe/report.h>

#include "support/error.h"
#include "support/heap.h"

typedef struct folder folder;

/* Makes the folder, or empties one that holds only an earlier run's results. One with any other
 * content is refused and left as it was. Inputs are saved as raw bytes or else as .ktest. */
folder *folder_open(heap *h, const char *name, bool raw, error_record *error);
void folder_close(folder *f);

sx_status folder_add_to_corpus(folder *f, const sx_input *input, error_record *error);

/* Returns the file's name, with the folder's in front, valid until the next call; or NULL. */
const char *folder_add_fault(folder *f, const sx_input *input, error_record *error);

/* Writes coverage.info if there is any, and replaces report.json whole, or not at all. Its file
 * names are relative to the folder. */
sx_status folder_write_report(folder *f, const sx_report *report, error_record *error);

#endif
