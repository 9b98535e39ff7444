/* Which addresses are mapped, and with what permissions. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "native/image/module.h"

enum { READ_BYTES = 16384, MOST_QUERIED = 16 };

void mappings_forget(image *im)
{
    im->mappings.current = false;
    im->mappings.queried.count = 0;
}

/* The thread's list serves even after the main thread has ended. */
static int open_list(void)
{
    int descriptor = open("/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
    return descriptor >= 0 ? descriptor : open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
}

/* The argument of PROCMAP_QUERY, which came with Linux 6.11 and so is not in every header. Its
 * permission bits are the same as ours. */
typedef struct {
    uint64_t size, flags, address;
    uint64_t start, end, permissions;
    uint64_t unused[7];
} kernel_query;

enum { QUERY_OR_NEXT = 0x10 };

/* Gives no addresses where nothing is mapped. */
static span query(mapping_cache *cache, int descriptor, uint64_t address, uint64_t flags)
{
    kernel_query q = {.size = sizeof q, .flags = flags, .address = address};
    if (ioctl(descriptor, _IOWR('f', 17, kernel_query), &q) == 0)
        return (span){interval_before(q.start, q.end),
                      q.permissions & (MAY_READ | MAY_WRITE | MAY_EXECUTE)};
    cache->cannot_query |= errno != ENOENT;
    return (span){NO_OFFSET, 0};
}

/* The first mapping from `address` on that has any permission. */
static span query_next(mapping_cache *cache, int descriptor, uint64_t address)
{
    span found = query(cache, descriptor, address, QUERY_OR_NEXT);
    while (!found.owner && !interval_empty(found.addresses))
        found = query(cache, descriptor, interval_end(found.addresses), QUERY_OR_NEXT);
    return found;
}

/* The kernel only looks upwards, so the start is found by halving, and by stepping from below. */
static uint64_t start_of_hole(mapping_cache *cache, int descriptor, uint64_t address)
{
    uint64_t low = 0, high = address;
    for (bool steps = false; low < high; steps = !steps) {
        uint64_t probe = steps ? low : page_floor(low + (high - low) / 2);
        span next = query_next(cache, descriptor, probe);
        if (next.owner && next.addresses.most < high)
            low = interval_end(next.addresses);
        else
            high = probe;
    }
    return low;
}

static span query_with_neighbours(mapping_cache *cache, int descriptor, uint64_t address)
{
    span found = query_next(cache, descriptor, address), next;
    interval *all = &found.addresses;
    if (!found.owner || address < all->least)
        return (span){
            {start_of_hole(cache, descriptor, address), found.owner ? all->least - 1 : UINT64_MAX},
            0};
    while ((next = query(cache, descriptor, all->least - 1, 0)).owner == found.owner)
        all->least = next.addresses.least;
    while ((next = query(cache, descriptor, all->most + 1, 0)).owner == found.owner)
        all->most = next.addresses.most;
    return found;
}

/* Much quicker than reading the list, for the few mappings and holes that a short run touches. NULL
 * where the list must decide, which alone has what the kernel maps at the top. */
static const span *queried_mapping(image *im, uint64_t address)
{
    mapping_cache *cache = &im->mappings;
    if (address > INT64_MAX)
        return NULL;
    for (size_t i = 0; i < cache->queried.count; i++)
        if (interval_has(cache->queried.items[i].addresses, address))
            return &cache->queried.items[i];
    int descriptor = cache->cannot_query || cache->queried.count == MOST_QUERIED ? -1 : open_list();
    if (descriptor < 0)
        return NULL;
    span found = query_with_neighbours(cache, descriptor, address);
    close(descriptor);
    found.addresses.most = lesser(found.addresses.most, INT64_MAX);
    return !cache->cannot_query && vector_push(im->heap, &cache->queried, found)
               ? &vector_last(&cache->queried)
               : NULL;
}

/* Leaves the text empty where /proc is not to be had. */
static bool read_text(image *im)
{
    mapping_cache *cache = &im->mappings;
    cache->text.count = 0;
    int descriptor = open_list();
    bool room;
    while ((room = vector_reserve(im->heap, &cache->text, cache->text.count + READ_BYTES + 1)) &&
           descriptor >= 0) {
        ssize_t got = read(descriptor, cache->text.items + cache->text.count, READ_BYTES);
        if (got > 0) {
            cache->text.count += (size_t)got;
        } else if (got == 0) {
            break;
        } else if (errno != EINTR) {
            cache->text.count = 0;
            break;
        }
    }
    if (descriptor >= 0)
        close(descriptor);
    if (room)
        cache->text.items[cache->text.count] = '\0';
    return room;
}

static const char *next_line(const char *line)
{
    const char *end = strchr(line, '\n');
    return end ? end + 1 : line + strlen(line);
}

/* A line starts "START-END rwxp". */
static image_mapping parse_line(const char *line)
{
    char *rest;
    uint64_t start = strtoull(line, &rest, 16);
    uint64_t end = *rest == '-' ? strtoull(rest + 1, &rest, 16) : 0;
    image_mapping mapping = {.addresses = interval_before(start, end)};
    if (strnlen(rest, 4) == 4)
        mapping.permissions = (rest[1] == 'r' ? MAY_READ : 0) | (rest[2] == 'w' ? MAY_WRITE : 0) |
                              (rest[3] == 'x' ? MAY_EXECUTE : 0);
    return mapping;
}

static bool update(image *im)
{
    mapping_cache *cache = &im->mappings;
    if (cache->current)
        return true;
    if (!read_text(im))
        return false;
    cache->list.count = 0;
    for (const char *line = cache->text.items; *line; line = next_line(line)) {
        image_mapping next = parse_line(line);
        span *last = cache->list.count ? &vector_last(&cache->list) : NULL;
        /* Lines can overlap if the mappings changed between two reads. */
        uint64_t last_end = last ? interval_end(last->addresses) : 0;
        next.addresses.least = greater(next.addresses.least, last_end);
        if (!next.permissions || interval_empty(next.addresses))
            continue;
        if (last && last_end == next.addresses.least && last->owner == next.permissions)
            last->addresses.most = next.addresses.most;
        else if (!vector_push(im->heap, &cache->list, (span){next.addresses, next.permissions}))
            return false;
    }
    return cache->current = true;
}

static image_mapping as_mapping(span s) { return (image_mapping){s.addresses, (unsigned)s.owner}; }

static span listed_mapping(const mapping_cache *cache, uint64_t address)
{
    const span *mapped = spans_find(&cache->list, address);
    return mapped ? *mapped : (span){spans_gap(&cache->list, address), 0};
}

/* Without the kernel's list, all that can be learnt is whether a page is readable. */
static image_mapping probed_mapping(image *im, uint64_t address)
{
    return (image_mapping){interval_of_bytes(page_floor(address), HOST_PAGE_BYTES),
                           image_page(im, address) ? MAY_READ | MAY_WRITE : 0};
}

image_mapping image_mapping_at(image *im, uint64_t address)
{
    const module_segment *segment = segment_at(im, address);
    image_mapping declared = segment ? segment->mapping : (image_mapping){0};
    if (declared.permissions && !(declared.permissions & MAY_WRITE))
        return declared;
    const span *queried = im->mappings.current ? NULL : queried_mapping(im, address);
    if (queried)
        return as_mapping(*queried);
    if (update(im) && im->mappings.list.count)
        return as_mapping(listed_mapping(&im->mappings, address));
    return declared.permissions ? declared : probed_mapping(im, address);
}

bool mapped_file_path(image *im, uint64_t address, char *path, size_t capacity)
{
    mappings_forget(im); /* the file may have been renamed */
    if (!update(im))
        return false;
    for (const char *line = im->mappings.text.items; *line; line = next_line(line)) {
        image_mapping mapping = parse_line(line);
        if (!interval_has(mapping.addresses, address))
            continue;
        const char *name = line + strcspn(line, "/\n");
        size_t length = strcspn(name, "\n");
        if (!length || length >= capacity)
            return false;
        memcpy(path, name, length);
        path[length] = '\0';
        return true;
    }
    return false;
}
