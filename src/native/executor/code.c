#include "native/executor/code.h"

#include <string.h>

#include "native/executor/executor.h"

static size_t fetch(engine *e, uint64_t address, uint8_t bytes[LONGEST_INSTRUCTION])
{
    size_t size = 0;
    while (size < LONGEST_INSTRUCTION) {
        const uint8_t *code = image_page(e->image, address + size);
        if (!code)
            break;
        size_t offset = (address + size) % HOST_PAGE_BYTES;
        size_t count = lesser(LONGEST_INSTRUCTION - size, HOST_PAGE_BYTES - offset);
        memcpy(bytes + size, code + offset, count);
        size += count;
    }
    return size;
}

void decode_host_instruction(engine *e, uint64_t address, instruction *out)
{
    uint8_t bytes[LONGEST_INSTRUCTION];
    instruction_decode(out, bytes, fetch(e, address, bytes), address);
}

const block *block_known_at(const block_cache *cache, uint64_t address)
{
    const uint64_t *known = map_find(&cache->by_address, address);
    return known ? (const block *)(uintptr_t)*known : NULL;
}

void block_cache_clear(heap *h, block_cache *cache)
{
    for (size_t i = 0; i < cache->all.count; i++) {
        heap_free(h, cache->all.items[i]->probes);
        heap_free(h, cache->all.items[i]);
    }
    vector_free(h, &cache->all);
    map_free(h, &cache->by_address);
    map_free(h, &cache->notes);
    map_free(h, &cache->direct_calls);
    map_free(h, &cache->listings);
    memset(cache->listed_in, 0, sizeof cache->listed_in);
    cache->outside_modules = false;
}
