/* The models of cmocka 1.1 and 2, which libsymexe does not link. Their state is in the path's
 * memory.
 *
 * mock_assert() and the comparisons of floating-point numbers have no state of cmocka's to keep,
 * and are executed; where they fail, they call the model of _fail(). */
#ifndef HARNESS_CMOCKA_MODELS_H
#define HARNESS_CMOCKA_MODELS_H

#include <symexe/test.h>

#include "harness/cmocka/rules.h"

extern const model_entry cmocka_assertion_models[], cmocka_mock_models[], cmocka_heap_models[];

/* The functions that only one major version has, or whose arguments differ between them. */
extern const model_entry cmocka_1_assertion_models[], cmocka_1_mock_models[];
extern const model_entry cmocka_2_assertion_models[], cmocka_2_mock_models[];

/* Whether this path has run the model of assert_true(), and so the models are in place. */
bool cmocka_is_modelled(machine *m);

/* Each makes one of the checks that cmocka makes when a stage has returned. */
void cmocka_check_mocks(machine *m);
void cmocka_check_blocks(machine *m, sx_test_stage ended);

/* A list in the path's static memory, of records that are arrays of 64-bit values. */
typedef struct {
    machine *machine;
    const char *what; /* the records, in the plural */
    size_t field_count;
    value start;
} record_list;

record_list record_list_open(machine *m, const char *what, size_t field_count);
uint64_t record_count(const record_list *list);
value record_get(const record_list *list, uint64_t index, size_t field);
uint64_t record_number(const record_list *list, uint64_t index, size_t field); /* never symbolic */
void record_set(const record_list *list, uint64_t index, size_t field, value x);
void record_append(const record_list *list, const value *fields);

/* A record whose first field is 0 has ended. This gives the first one that has not, or the count,
 * and reclaims the room of those at either end of the list. */
uint64_t record_first_live(const record_list *list);

#endif
