/* The variables that have symbols, the calling thread's thread-local ones included. */
#include "native/image/gnu.h"

#include <link.h>

#include "native/image/symbols.h"
#include "support/fork_guard.h"

typedef struct {
    uint64_t module_id, offset;
} thread_local_index;

/* The loader's; the x86-64 ABI defines it. */
void *__tls_get_addr(thread_local_index *index); /* NOLINT(bugprone-reserved-identifier) */

/* Has no start while the calling thread has not used the module's variables. */
typedef struct {
    uint64_t start, size;
    uint64_t module_address; /* any address in the module */
} thread_block;

static thread_block block_of(const struct dl_phdr_info *info)
{
    thread_block block = {.start = (uintptr_t)info->dlpi_tls_data};
    for (const Elf64_Phdr *s = info->dlpi_phdr; s < info->dlpi_phdr + info->dlpi_phnum; s++) {
        if (s->p_type == PT_TLS)
            block.size = s->p_memsz;
        else if (s->p_type == PT_LOAD)
            block.module_address = info->dlpi_addr + s->p_vaddr;
    }
    return block;
}

static void narrow(span *range, uint64_t start, uint64_t end)
{
    if (start > range->start)
        range->start = start;
    if (end < range->end)
        range->end = end;
}

typedef struct {
    uint64_t address;
    thread_block holder;
    span *room; /* narrowed to the holder, or to the space between blocks */
} block_search;

static int find_holder(struct dl_phdr_info *info, size_t size, void *user)
{
    (void)size;
    block_search *search = user;
    if (!info->dlpi_tls_data)
        return 0;
    thread_block block = block_of(info);
    uint64_t end = block.start + block.size;
    if (search->address < block.start) {
        narrow(search->room, 0, block.start);
    } else if (search->address >= end) {
        narrow(search->room, end, UINT64_MAX);
    } else {
        narrow(search->room, block.start, end);
        search->holder = block;
    }
    return search->holder.start != 0;
}

/* Symbols of this kind count from `base`. Where none holds the address, narrows `room`. */
static bool find_variable(image *im, module *m, symbol_kind kind, uint64_t base, uint64_t address,
                          span *room, image_global *out)
{
    symbol_index *index = m ? module_symbols(im, m) : NULL;
    const span_vector *extents = index ? symbol_extents(im, index, kind) : NULL;
    if (!extents)
        return false;
    const span *found = spans_find(extents, address - base);
    if (found) {
        *out = (image_global){symbol_source_name(im, index, found), base + found->start,
                              found->end - found->start};
        return true;
    }
    span gap = spans_gap(extents, address - base);
    narrow(room, base + gap.start, gap.end > UINT64_MAX - base ? UINT64_MAX : base + gap.end);
    return false;
}

static bool search_modules(int (*matches)(struct dl_phdr_info *, size_t, void *), void *search)
{
    fork_guard_lock();
    bool found = dl_iterate_phdr(matches, search);
    fork_guard_unlock();
    return found;
}

bool image_global_at(image *im, uint64_t address, image_global *out)
{
    span room = {.end = UINT64_MAX};
    module *m = module_at(im, address);
    if (m) {
        if (find_variable(im, m, SYMBOL_VARIABLE, 0, address, &room, out))
            return true;
        image_mapping segment = module_mapping(m, address);
        narrow(&room, segment.start, segment.end);
    } else {
        block_search search = {.address = address, .room = &room};
        if (search_modules(find_holder, &search)) {
            if (find_variable(im, module_at(im, search.holder.module_address), SYMBOL_THREAD_LOCAL,
                              search.holder.start, address, &room, out))
                return true;
        } else {
            image_mapping mapping = image_mapping_at(im, address);
            narrow(&room, mapping.start, mapping.end);
        }
    }
    *out = (image_global){NULL, room.start, room.end - room.start};
    return false;
}

bool image_has_all_symbols(image *im, uint64_t address)
{
    module *m = module_at(im, address);
    const symbol_index *index = m ? module_symbols(im, m) : NULL;
    return index && symbols_include_statics(index);
}

uint64_t image_thread_pointer(void)
{
    uint64_t base; /* the ABI keeps it in the first word that it points to */
    __asm__ volatile("mov %%fs:0, %0" : "=r"(base));
    return base;
}

typedef struct {
    uint64_t module_id;
    thread_block block;
} module_search;

static int find_module(struct dl_phdr_info *info, size_t size, void *user)
{
    (void)size;
    module_search *search = user;
    if (info->dlpi_tls_modid != search->module_id)
        return 0;
    search->block = block_of(info);
    return 1;
}

uint64_t image_thread_local(image *im, uint64_t module_id, uint64_t offset)
{
    module_search search = {.module_id = module_id};
    if (!module_id || !search_modules(find_module, &search))
        return 0;
    if (!search.block.start) {
        search.block.start = (uintptr_t)__tls_get_addr(&(thread_local_index){module_id, 0});
        pages_update(im, search.block.start, search.block.size);
        mappings_forget(im);
    }
    return search.block.start + offset;
}
