#include "native/libc/locales.h"

#include <limits.h>
#include <string.h>

#include "native/libc/tables.h"
#include "native/world/tables.h"

#define LOCALE_WAS_SET "locale was set"

bool has_set_locale(machine *m) { return variable_named(m, LOCALE_WAS_SET); }

const void *locale_table_at(machine *m, value table, const void *hosts, unsigned entry_size)
{
    if (is_true(equal(m, 64, table, host_address(hosts))))
        return hosts;
    size_t size = (size_t)(UCHAR_MAX + 1) * entry_size;
    uint64_t *copy = machine_scratch(m, size);
    for (size_t at = 0; at < size; at += sizeof *copy)
        copy[at / sizeof *copy] = machine_pin(m, machine_load(m, plus(m, table, at), sizeof *copy),
                                              "a symbolic locale was pinned");
    return copy;
}

const void *locale_table(machine *m, const void *slot, unsigned entry_size)
{
    const void *hosts;
    memcpy(&hosts, slot, sizeof hosts);
    return locale_table_at(m, machine_load(m, host_address(slot), sizeof hosts), hosts, entry_size);
}

const char *locale_item(machine *m, nl_item item)
{
    if (!has_set_locale(m))
        return nl_langinfo(item);
    value text = machine_run_function(m, machine_c_library_symbol(m, "nl_langinfo"),
                                      (value[]){constant((uint64_t)item)}, 1);
    return pinned_text(m, text, "a symbolic locale was pinned");
}

void require_host_radix(machine *m)
{
    if (strcmp(locale_item(m, RADIXCHAR), nl_langinfo(RADIXCHAR)) != 0)
        machine_give_up(m, "%s is modelled only with the decimal point that the run started with",
                        machine_model_name(m));
}

static void set_unless_null(machine *m, unsigned index)
{
    if (!machine_branch(m, is_zero(m, machine_argument(m, index))))
        set_variable_named(m, LOCALE_WAS_SET, true);
    machine_run_c_library(m);
}

static void model_setlocale(machine *m) { set_unless_null(m, 1); }
static void model_uselocale(machine *m) { set_unless_null(m, 0); }

const model_entry locale_models[] = {
    MODEL("setlocale", model_setlocale),
    MODEL("uselocale", model_uselocale),
    END_OF_MODELS,
};
