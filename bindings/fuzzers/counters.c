#include "counters.h"

#include <stdlib.h>

typedef struct {
    const void *code;
    uintptr_t flags;
} block_entry;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker names the bounds of sections so */
extern const uint8_t __start___sancov_cntrs[] __attribute__((weak));
extern const uint8_t __stop___sancov_cntrs[] __attribute__((weak));
extern const block_entry __start___sancov_pcs[] __attribute__((weak));
extern const block_entry __stop___sancov_pcs[] __attribute__((weak));

void sxf_counters_look(counter_watch *w, sx_context *cx)
{
    size_t count = (uintptr_t)__stop___sancov_cntrs - (uintptr_t)__start___sancov_cntrs;
    size_t table_bytes = (uintptr_t)__stop___sancov_pcs - (uintptr_t)__start___sancov_pcs;
    if (!count || table_bytes != count * sizeof(block_entry))
        return;
    if (!w->told && !(w->told = calloc(count, 1)))
        return;
    for (size_t i = 0; i < count; i++) {
        if (__start___sancov_cntrs[i] && !w->told[i]) {
            w->told[i] = true;
            sx_note_covered(cx, __start___sancov_pcs[i].code);
        }
    }
}
/* NOLINTEND(bugprone-reserved-identifier) */
