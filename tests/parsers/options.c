/* Options files and lists apply whole or not at all, every value that they set reads back as the
 * same, and neither the encoding nor the line ends matter. */
#include <stdlib.h>
#include <string.h>

#include "parsers/targets.h"
#include "support/option_table.h"
#include "support/text.h"

static options defaults;

static bool are_same(const options *a, const options *b)
{
    const option *entry;
    for (size_t i = 0; (entry = option_at(i)); i++) {
        const char *x = (const char *)a + entry->offset, *y = (const char *)b + entry->offset;
        bool is_text = entry->type == OPTION_FOLDER || entry->type == OPTION_FUNCTIONS ||
                       entry->type == OPTION_CACHE;
        if (is_text ? strcmp(x, y) != 0 : memcmp(x, y, sizeof(uint64_t)) != 0)
            return false;
    }
    return a->solver_stages == b->solver_stages;
}

static void check_outcome(const options *o, sx_status status, error_record *error)
{
    if (status != SX_OK) {
        REQUIRE(status == SX_ERROR_OPTION || status == SX_ERROR_UNSUPPORTED);
        REQUIRE(are_same(o, &defaults));
        for (const char *at = error->message; *at; at++)
            REQUIRE((unsigned char)*at >= ' ');
        return;
    }
    options copy = defaults;
    const option *entry;
    for (size_t i = 0; (entry = option_at(i)); i++) {
        char value[OPTION_TEXT_BYTES];
        REQUIRE(options_get(o, entry->info.name, value, error) == SX_OK);
        REQUIRE(options_set(&copy, entry->info.name, value, error) == SX_OK);
    }
    REQUIRE(are_same(o, &copy));
}

/* As Notepad would save it. Returns false for text that is not ASCII. */
static bool read_as_utf16(options *o, const char *data, size_t size, sx_status *status)
{
    unsigned char *wide = calloc(4 * size + 3, 1);
    size_t length = 2;
    REQUIRE(wide);
    wide[0] = 0xff, wide[1] = 0xfe;
    bool is_ascii = true;
    for (size_t i = 0; i < size; i++, length += 2) {
        is_ascii &= (unsigned char)data[i] < 0x80;
        if (data[i] == '\n') {
            wide[length] = '\r';
            length += 2;
        }
        wide[length] = (unsigned char)data[i];
    }
    error_record error;
    *status = options_read(o, (const char *)wide, length, "", &error);
    free(wide);
    return is_ascii;
}

void fuzz_options(const char *data, size_t size)
{
    if (!defaults.jobs)
        options_init(&defaults);
    error_record error;
    options list = defaults, file = defaults, wide = defaults;
    check_outcome(&list, options_set_list(&list, data, &error), &error);
    sx_status status = options_read(&file, data, size, "", &error), wide_status;
    check_outcome(&file, status, &error);
    if (read_as_utf16(&wide, data, size, &wide_status))
        REQUIRE(wide_status == status && are_same(&wide, &file));
}
