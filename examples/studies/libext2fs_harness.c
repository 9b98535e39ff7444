/* The system's libext2fs must survive opening any disk, which an I/O manager serves from memory.
 * The bound is how many bytes of the disk can be read; the superblock is the second 1,024. */
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>

#include <ext2fs/ext2fs.h>

#include "study.h"

/* A manager's open() gets only a name, so the disk cannot be an argument. */
static const uint8_t *disk;
static size_t disk_size;
static struct struct_io_manager manager;

static errcode_t open_channel(const char *name, int flags, io_channel *opened)
{
    (void)name, (void)flags;
    *opened = malloc(sizeof **opened);
    if (!*opened)
        return EXT2_ET_NO_MEMORY;
    **opened = (struct struct_io_channel){
        .magic = EXT2_ET_MAGIC_IO_CHANNEL, .manager = &manager, .block_size = 1024, .refcount = 1};
    return 0;
}

static errcode_t close_channel(io_channel channel)
{
    if (--channel->refcount == 0)
        free(channel);
    return 0;
}

static errcode_t set_block_size(io_channel channel, int size)
{
    channel->block_size = size;
    return 0;
}

/* A negative count is a number of bytes. */
static errcode_t read_blocks(io_channel channel, unsigned long block, int count, void *to)
{
    uint64_t block_size = (uint64_t)channel->block_size;
    uint64_t size = count < 0 ? -(uint64_t)count : (uint64_t)count * block_size;
    if (block > disk_size || block * block_size + size > disk_size)
        return EXT2_ET_SHORT_READ;
    memcpy(to, disk + block * block_size, size);
    return 0;
}

static struct struct_io_manager manager = {.magic = EXT2_ET_MAGIC_IO_MANAGER,
                                           .name = "memory",
                                           .open = open_channel,
                                           .close = close_channel,
                                           .set_blksize = set_block_size,
                                           .read_blk = read_blocks};

static int open_disk(const uint8_t *data, size_t size)
{
    disk = data;
    disk_size = size;
    ext2_filsys opened;
    /* Whoever forges a disk can set its checksums, and solving for them is slow. */
    int flags = EXT2_FLAG_64BITS | EXT2_FLAG_IGNORE_CSUM_ERRORS;
    if (ext2fs_open("disk", flags, 0, 0, &manager, &opened) != 0)
        return 1;
    ext2fs_free(opened);
    return 0;
}

const study this_study = {
    .target = open_disk,
    .bound = 3072,
    .options = "search=best-first max-paths=80 flip.time=unlimited flip.timeout=30s"};
