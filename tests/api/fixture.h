/* What the API's tests share: a context for each test, a check for leaks after it, and short ways
 * to look at errors and reports. */
#ifndef TESTS_API_FIXTURE_H
#define TESTS_API_FIXTURE_H

#include <string.h>

#include <symexe/symexe.h>

#include "common/unit.h"
#include "support/vector.h"

/* The state is the context. */
int open_context(void **state);
int close_context(void **state);
#define api_test(test) cmocka_unit_test_setup_teardown(test, open_context, close_context)

void set_options(sx_context *cx, const char *settings);
void set_callbacks(sx_context *cx, sx_callbacks callbacks);

bool contains(const char *text, const char *part);

/* Whether the recorded error has this status, and names the call and the cause. It is cleared. */
bool failed_with(sx_context *cx, sx_status status, const char *call, const char *cause);
#define assert_refused(cx, call, cause) assert_true(failed_with(cx, SX_ERROR_ARGUMENT, call, cause))

/* Whether the verdict is unknown and incomplete, for a reason with these words in it. */
bool is_unknown(sx_context *cx, const char *words);

/* Fails the test if the report has no fault of this kind. */
const sx_fault *fault_of(sx_context *cx, const char *kind);
uint64_t witness_value(sx_context *cx, const char *kind, const char *name);

double statistic(sx_context *cx, const char *name);

uint64_t constant_value(sx_expr x);
bool always(sx_path *path, sx_expr condition);

/* A new 8-bit input, as a size or an offset. */
sx_expr any_offset(sx_path *path, const char *name);

/* Has 2^n paths, for the n, up to 32, that `user` points to as an unsigned. */
void branch_on_bits(sx_path *path, void *user);

/* A branch on "magic" at the address 0x10, an assumption on "key" at 0x20, then a division by it.
 */
void gates(sx_path *path, void *user);

/* Keeps what the callbacks see. Its address is their `user`. */
typedef struct {
    size_t count;
    uint64_t values[512]; /* the first eight bytes of each input */
    unsigned forks, releases, faults;
} record;

sx_callbacks recording_into(record *seen);

#endif
