#include "counters.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const void *code;
    uintptr_t flags;
} block_entry;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker names the bounds of sections so */
extern const uint8_t __start___sancov_cntrs[] __attribute__((weak));
extern const uint8_t __stop___sancov_cntrs[] __attribute__((weak));
extern const block_entry __start___sancov_pcs[] __attribute__((weak));
extern const block_entry __stop___sancov_pcs[] __attribute__((weak));

/* Nearly always there is nothing, so this is the loop that has to be quick. */
static bool has_news(const uint8_t *counts, const uint8_t *untold, size_t count)
{
    uint64_t news = 0, words[2];
    size_t i = 0;
    for (; i + sizeof news <= count; i += sizeof news) {
        memcpy(&words[0], counts + i, sizeof news);
        memcpy(&words[1], untold + i, sizeof news);
        news |= words[0] & words[1];
    }
    for (; i < count; i++)
        news |= counts[i] & untold[i];
    return news;
}

bool sxf_counters_look(counter_watch *w, sx_context *cx)
{
    size_t count = (uintptr_t)__stop___sancov_cntrs - (uintptr_t)__start___sancov_cntrs;
    size_t table_bytes = (uintptr_t)__stop___sancov_pcs - (uintptr_t)__start___sancov_pcs;
    if (!count || table_bytes != count * sizeof(block_entry))
        return false;
    if (!w->untold && (w->untold = malloc(count)))
        memset(w->untold, UINT8_MAX, count);
    if (!w->untold || !has_news(__start___sancov_cntrs, w->untold, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (__start___sancov_cntrs[i] & w->untold[i]) {
            w->untold[i] = 0;
            sx_note_covered(cx, __start___sancov_pcs[i].code);
        }
    }
    return true;
}
/* NOLINTEND(bugprone-reserved-identifier) */
