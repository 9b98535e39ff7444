/* Guards against false alarms: runs the body again on the constants of a test case, with callbacks
 * muted, and checks that it does what the symbolic run predicted. */
#ifndef EXPLORE_CONFIRM_H
#define EXPLORE_CONFIRM_H

#include "explore/paths.h"

/* Confirms and announces the faults of a path whose body has returned, and with confirm=all the
 * path itself. Returns false if the host reset the context meanwhile. */
bool confirm_path(sx_context *cx, open_path *p);

void fresh_faults_clear(sx_context *cx);

#endif
