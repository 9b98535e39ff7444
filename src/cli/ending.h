/* The end of the user's program: its destructors, and the exit handlers that its constructors
 * register. They belong to each path, and not to the command's own exit, where they would meet the
 * state from before main(). So the command keeps them from the C library and the loader. */
#ifndef CLI_ENDING_H
#define CLI_ENDING_H

#include "cli/loaded.h"

/* Until this is called, the rest leaves objects as they are. */
void ending_take_over(void);

/* What a user's object is to call in place of the function of that name, or NULL. */
void *ending_substitute(const char *name);

/* Takes the destructors of an object whose constructors are yet to run. Returns false after
 * complaining. */
bool ending_adopt(const loaded_object *object);

/* From now on, handlers are the business of the path that registers them. */
void ending_close(void);

/* On a path: makes exit() run what was kept, after the handlers that the path goes on to register.
 */
void sx_prepare_ending_(void);

#endif
