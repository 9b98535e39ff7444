/* The variables that have symbols, the calling thread's thread-local ones included. */
#include "native/image/gnu.h"

#include <link.h>

#include "native/image/symbols.h"
#include "support/fork_guard.h"

typedef struct {
    uint64_t module_id, offset;
} thread_local_index;

/* The loader's; the ABI defines it. */
void *__tls_get_addr(thread_local_index *index); /* NOLINT(bugprone-reserved-identifier) */

/* Starts at 0 while the calling thread has not used the module's variables. */
typedef struct {
    interval addresses;
    uint64_t module_address; /* any address in the module */
} thread_block;

static thread_block block_of(const struct dl_phdr_info *info)
{
    thread_block block = {.addresses = NO_OFFSET};
    for (const Elf64_Phdr *s = info->dlpi_phdr; s < info->dlpi_phdr + info->dlpi_phnum; s++) {
        if (s->p_type == PT_TLS)
            block.addresses = interval_of_bytes((uintptr_t)info->dlpi_tls_data, s->p_memsz);
        else if (s->p_type == PT_LOAD)
            block.module_address = info->dlpi_addr + s->p_vaddr;
    }
    return block;
}

typedef struct {
    uint64_t address;
    thread_block holder;
    interval *room; /* narrowed to the holder, or to the space between blocks */
} block_search;

static int find_holder(struct dl_phdr_info *info, size_t size, void *user)
{
    (void)size;
    block_search *search = user;
    if (!info->dlpi_tls_data)
        return 0;
    thread_block block = block_of(info);
    if (interval_empty(block.addresses))
        return 0;
    if (search->address < block.addresses.least) {
        *search->room = interval_meet(*search->room, interval_before(0, block.addresses.least));
    } else if (search->address > block.addresses.most) {
        search->room->least = greater(search->room->least, interval_end(block.addresses));
    } else {
        *search->room = interval_meet(*search->room, block.addresses);
        search->holder = block;
    }
    return search->holder.module_address != 0;
}

/* Symbols of this kind count from `base`. Where none holds the address, narrows `room`. */
static bool find_variable(image *im, module *m, symbol_kind kind, uint64_t base, uint64_t address,
                          interval *room, image_global *out)
{
    symbol_index *index = m ? module_symbols(im, m) : NULL;
    const span_vector *extents = index ? symbol_extents(im, index, kind) : NULL;
    if (!extents)
        return false;
    const span *found = spans_find(extents, address - base);
    if (found) {
        *out = (image_global){symbol_source_name(im, index, found),
                              interval_shifted(found->addresses, base)};
        return true;
    }
    interval gap = spans_gap(extents, address - base);
    *room = interval_meet(*room, (interval){base + gap.least, capped_sum(base, gap.most)});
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
    interval room = EVERY_OFFSET;
    module *m = module_at(im, address);
    if (m) {
        if (find_variable(im, m, SYMBOL_VARIABLE, 0, address, &room, out))
            return true;
        room = interval_meet(room, module_mapping(m, address).addresses);
    } else {
        block_search search = {.address = address, .room = &room};
        if (search_modules(find_holder, &search)) {
            if (find_variable(im, module_at(im, search.holder.module_address), SYMBOL_THREAD_LOCAL,
                              search.holder.addresses.least, address, &room, out))
                return true;
        } else {
            room = interval_meet(room, image_mapping_at(im, address).addresses);
        }
    }
    *out = (image_global){NULL, room};
    return false;
}

bool image_has_all_symbols(image *im, uint64_t address)
{
    module *m = module_at(im, address);
    const symbol_index *index = m ? module_symbols(im, m) : NULL;
    return index && symbols_include_statics(index);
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
    uint64_t start = search.block.addresses.least;
    if (!start) {
        start = (uintptr_t)__tls_get_addr(&(thread_local_index){module_id, 0});
        pages_update(im, start, interval_size(search.block.addresses));
        mappings_forget(im);
    }
    return start + offset;
}
