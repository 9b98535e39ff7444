/* Copies of the host's pages. The kernel does the copying, so a wild address is an error code and
 * not a signal. The system calls are made directly, because a sanitizer's wrappers would object to
 * its red zones being read. */
#include "native/image/gnu.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "native/image/state.h"

enum { SPARE_BUFFERS = 64 };

/* A pipe is not kept, as a forked child would share it and a host may close what it does not know.
 * Even the smallest pipe holds a page, so the write does not block. */
static bool copy_through_pipe(image *im, uint8_t *to, uint64_t from, size_t size)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0) {
        im->heap->exhausted = true; /* calling the page unreadable would be a false alarm */
        return false;
    }
    bool copied = syscall(SYS_write, ends[1], from, size) == (long)size &&
                  read(ends[0], to, size) == (ssize_t)size;
    close(ends[0]);
    close(ends[1]);
    return copied;
}

/* The bytes lie within one page. */
static bool copy_from_host(image *im, uint8_t *to, uint64_t from, size_t size)
{
    if (!im->pages.through_pipe) {
        struct iovec local = {to, size}, remote = {(void *)from, size};
        /* The thread's id serves even after the main thread has ended. */
        long copied =
            syscall(SYS_process_vm_readv, syscall(SYS_gettid), &local, 1L, &remote, 1L, 0L);
        if (copied >= 0 || errno == EFAULT)
            return copied == (long)size;
        im->pages.through_pipe = true;
    }
    return copy_through_pipe(im, to, from, size);
}

static uint8_t *spare_buffer(image *im)
{
    page_cache *pages = &im->pages;
    if (pages->buffers_in_use == pages->buffers.count) {
        uint8_t *buffer = heap_alloc(im->heap, HOST_PAGE_BYTES);
        if (!buffer || !vector_push(im->heap, &pages->buffers, buffer)) {
            heap_free(im->heap, buffer);
            return NULL;
        }
    }
    return pages->buffers.items[pages->buffers_in_use];
}

/* The host's errno is whatever this library's last call left. A path's starts at zero, as main()'s
 * does, or `strtol(...); if (errno)` would fail by chance. */
static void clear_errno_in(uint8_t *copy, uint64_t page)
{
    if (copy && page_floor((uintptr_t)&errno) == page)
        memset(copy + ((uintptr_t)&errno - page), 0, sizeof errno);
}

const uint8_t *image_page(image *im, uint64_t address)
{
    uint64_t start = page_floor(address);
    const uint64_t *known = map_find(&im->pages.by_address, start);
    if (known)
        return (const uint8_t *)*known;
    uint8_t *copy = spare_buffer(im);
    if (!copy)
        return NULL;

    int host_errno = errno;
    if (!copy_from_host(im, copy, start, HOST_PAGE_BYTES))
        copy = NULL;
    errno = host_errno;
    clear_errno_in(copy, start);

    if (!map_set(im->heap, &im->pages.by_address, start, (uintptr_t)copy))
        return NULL;
    im->pages.buffers_in_use += copy != NULL;
    return copy;
}

void pages_update(image *im, uint64_t start, uint64_t size)
{
    for (uint64_t at = start, end = start + size, next; at < end; at = next) {
        uint64_t page = page_floor(at);
        next = end - page < HOST_PAGE_BYTES ? end : page + HOST_PAGE_BYTES;
        uint64_t *known = map_find(&im->pages.by_address, page);
        if (known && !*known && spare_buffer(im)) {
            *known = (uintptr_t)im->pages.buffers.items[im->pages.buffers_in_use++];
            copy_from_host(im, (uint8_t *)*known, page, HOST_PAGE_BYTES);
        } else if (known && *known) {
            copy_from_host(im, (uint8_t *)*known + (at - page), at, next - at);
        }
        clear_errno_in(known ? (uint8_t *)*known : NULL, page);
    }
}

static void keep_buffers(image *im, size_t count)
{
    while (im->pages.buffers.count > count)
        heap_free(im->heap, vector_pop(&im->pages.buffers));
    im->pages.buffers_in_use = 0;
}

void pages_forget(image *im)
{
    map_clear(&im->pages.by_address);
    keep_buffers(im, SPARE_BUFFERS);
}

void pages_free(image *im)
{
    keep_buffers(im, 0);
    vector_free(im->heap, &im->pages.buffers);
    map_free(im->heap, &im->pages.by_address);
}
