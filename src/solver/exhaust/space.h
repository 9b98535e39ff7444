/* The inputs of a query that need trying, as an odometer. They include one for every way to meet
 * the path's constraints: a value is only left out if what is known of its byte or word rules it
 * out, or if it differs from another only in bits that are not used. */
#ifndef SOLVER_EXHAUST_SPACE_H
#define SOLVER_EXHAUST_SPACE_H

#include "solver/base/input_words.h"
#include "solver/exhaust/program.h"
#include "solver/problem/problem.h"

enum { MOST_FREE_BITS = 36, MOST_WHEELS = 128 };

/* Turns through `count` values of a word from `first` up, or through listed values of one byte.
 * Each value is the sum of one of `inner` entries in a table, and a setting. */
typedef struct {
    input_word_bytes word;
    bool is_listed;
    uint8_t values[BYTE_VALUES];
    uint64_t first, count;
    uint64_t inner, outer; /* their product is at least `count` */
    unsigned column;       /* if `inner` is above 1 */
} wheel;

typedef struct {
    VECTOR(wheel) wheels;
    uint64_t inputs;
    uint64_t stride; /* from one combination of settings to the next; coprime to their number */
    uint64_t tables; /* the combinations of settings */
    size_t rows;     /* in a table */
    unsigned columns;
} space;

/* `s` is zeroed, and `p->cone` holds the query. Returns false if there are too many inputs. */
bool space_plan(space *s, problem *p);

/* `rows` times `columns` vectors. */
void space_fill_table(const space *s, lane_vector *table);

/* Two for each wheel: the low and the high half. */
void space_settings(const space *s, uint64_t table_number, uint32_t *settings);

/* Makes the candidate the input of a lane, counted through the rows. */
void space_assign(const space *s, uint64_t table_number, size_t lane, problem *p);

#endif
