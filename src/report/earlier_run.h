/* Recognises the files that an earlier run left in a folder, and removes those and no others. */
#ifndef REPORT_EARLIER_RUN_H
#define REPORT_EARLIER_RUN_H

#include "report/folder.h"

/* Refuses a folder with any other content. Otherwise it withdraws the report and, unless the run
 * `resumes`, removes the shards. */
bool earlier_run_clear(folder *f, bool resumes, error_record *error);

/* Puts a draft in the place of the report and its companions. */
bool earlier_run_withdraw_report(folder *f, error_record *error);

/* Empties a shelf, but for the corpus that a resumed run keeps. */
bool earlier_run_remove_inputs(folder *f, size_t shelf, error_record *error);

/* Removes the shards that a resumed run found, or that were saved earlier in this one. */
bool earlier_run_remove_shards(folder *f, error_record *error);

#endif
