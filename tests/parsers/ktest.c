/* A .ktest file that loads has distinct names, and loads the same after it is saved. */
#include <stdlib.h>
#include <string.h>

#include "parsers/targets.h"
#include "report/ktest.h"

static void require_same(const sx_input *a, const sx_input *b)
{
    REQUIRE(input_part_count(a) == input_part_count(b) && input_is_loose(a) == input_is_loose(b));
    for (size_t i = 0; i < input_part_count(a); i++) {
        input_part x = input_part_at(a, i), y = input_part_at(b, i);
        REQUIRE(strcmp(x.name, y.name) == 0 && x.type == y.type && x.size == y.size);
        REQUIRE(memcmp(x.bytes, y.bytes, x.size) == 0);
        for (size_t earlier = 0; earlier < i; earlier++)
            REQUIRE(strcmp(input_part_at(a, earlier).name, x.name) != 0);
    }
}

void fuzz_ktest(const char *data, size_t size)
{
    char *file = exact_copy(data, size);
    error_record error;
    sx_input *input = ktest_decode(file, size, "", &error);
    free(file);
    REQUIRE(input || error.status == SX_ERROR_FORMAT);
    if (!input)
        return;
    heap memory = {0};
    byte_vector saved = {0};
    REQUIRE(ktest_encode(&memory, input, &saved));
    sx_input *again = ktest_decode(saved.items, saved.count, "", &error);
    REQUIRE(again);
    require_same(input, again);
    vector_free(&memory, &saved);
    sx_input_free(input);
    sx_input_free(again);
}
