#include "native/machine/character_sets.h"

#include <errno.h>
#include <iconv.h>

#include "support/fork_guard.h"

static const char *const common_sets[] = {
    "UTF-7",       "UTF-16",      "UTF-32",      "UNICODE",     "ISO-8859-1",  "ISO-8859-2",
    "ISO-8859-3",  "ISO-8859-4",  "ISO-8859-5",  "ISO-8859-6",  "ISO-8859-7",  "ISO-8859-8",
    "ISO-8859-9",  "ISO-8859-10", "ISO-8859-11", "ISO-8859-13", "ISO-8859-14", "ISO-8859-15",
    "ISO-8859-16", "CP1250",      "CP1251",      "CP1252",      "CP1253",      "CP1254",
    "CP1255",      "CP1256",      "CP1257",      "CP1258",      "IBM037",      "IBM437",
    "IBM850",      "IBM866",      "KOI8-R",      "KOI8-U",      "MACINTOSH",   "SJIS",
    "CP932",       "EUC-JP",      "ISO-2022-JP", "EUC-KR",      "EUC-CN",      "GBK",
    "GB18030",     "BIG5"};

/* This library has a use of its own, which says nothing of a host that it is linked into. */
static bool users_code_converts(image *im)
{
    uint64_t own = 0, start;
    for (size_t i = 0; (start = image_module_start(im, i)); i++)
        if (start <= (uintptr_t)common_sets)
            own = greater(own, start);
    for (size_t i = 0; (start = image_module_start(im, i)); i++)
        if (start != own && image_imports(im, start, "iconv_open"))
            return true;
    return false;
}

bool character_sets_load(engine *e)
{
    if (e->converters.count || !users_code_converts(e->image) ||
        !vector_reserve(engine_heap(e), &e->converters, COUNT_OF(common_sets)))
        return false;
    int host_errno = errno;
    fork_guard_lock();
    for (size_t i = 0; i < COUNT_OF(common_sets); i++) {
        iconv_t opened = iconv_open("UTF-8", common_sets[i]);
        if ((intptr_t)opened != -1)
            e->converters.items[e->converters.count++] = opened;
    }
    fork_guard_unlock();
    errno = host_errno;
    return true;
}

void character_sets_release(engine *e)
{
    if (e->converters.count) {
        fork_guard_lock();
        while (e->converters.count)
            iconv_close(vector_pop(&e->converters));
        fork_guard_unlock();
    }
    vector_free(engine_heap(e), &e->converters);
}
