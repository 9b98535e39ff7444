/* symexe report hands over to a program of its own. Were cJSON linked into the command, it would
 * take the place of any copy of cJSON in the code under test. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

/* Returns only on failure, with the exit status. */
int start_report_program(const char *folder);

#endif
