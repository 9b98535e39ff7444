#include "support/options.h"

#include <string.h>

#include "support/cache_uri.h"
#include "support/option_value.h"

#ifdef SYMEXE_HAVE_CADICAL
enum { HAVE_CADICAL = true };
#else
enum { HAVE_CADICAL = false };
#endif

static void derive_stages(options *o)
{
    bool caches = strcmp(o->solver_cache, "off") != 0;
    o->solver_stages = o->chosen_stages & ~(uint64_t)(caches ? 0 : STAGE_CACHE);
}

void options_init(options *o)
{
    memset(o, 0, sizeof *o);
    for (size_t kind = 0; kind < FAULT_KIND_COUNT; kind++)
        o->check[kind] = CHECK_FAULT;
    const option *entry;
    for (size_t i = 0; (entry = option_at(i)); i++)
        option_value_parse(entry, o, entry->info.default_value);
    derive_stages(o);
}

sx_status options_set(options *o, const char *name, const char *value, error_record *error)
{
    const option *entry = option_named(name, error);
    if (!entry)
        return error->status;
    name = entry->info.name;
    if (strlen(value) >= OPTION_TEXT_BYTES)
        return error_set(error, SX_ERROR_OPTION, "%s takes at most %d bytes, not \"%s\"", name,
                         OPTION_TEXT_BYTES - 1, excerpt_of(value).text);
    const char *feature =
        entry->type == OPTION_CACHE ? cache_uri_missing_feature(skip_blanks(value)) : NULL;
    if (feature)
        return error_set(error, SX_ERROR_UNSUPPORTED,
                         "%s cannot be \"%s\": this build lacks the Meson feature \"%s\"", name,
                         excerpt_of(value).text, feature);
    uint64_t backend = o->solver_backend; /* NOLINT(*DeadStores): needed without CaDiCaL */
    if (!option_value_parse(entry, o, value))
        return error_set(error, SX_ERROR_OPTION, "%s cannot be \"%s\": it takes %s%s", name,
                         excerpt_of(value).text, entry->info.values, lookalike_in(value).text);
    if (o->solver_backend == BACKEND_CADICAL && !HAVE_CADICAL) {
        o->solver_backend = backend;
        return error_set(error, SX_ERROR_UNSUPPORTED,
                         "%s cannot be \"cadical\": this build has no CaDiCaL, so it takes auto|z3",
                         name);
    }
    if (entry->type == OPTION_STAGES || entry->type == OPTION_CACHE)
        derive_stages(o);
    return SX_OK;
}

sx_status options_get(const options *o, const char *name, char value[OPTION_TEXT_BYTES],
                      error_record *error)
{
    const option *entry = option_named(name, error);
    if (!entry)
        return error->status;
    writer w = writer_to_buffer(value, OPTION_TEXT_BYTES);
    option_value_write(&w, entry, o);
    return SX_OK;
}
