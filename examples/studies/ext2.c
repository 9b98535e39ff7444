#include "ext2.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { SUPERBLOCK_OFFSET = 1024, MAGIC = 0xef53, SMALLEST_BLOCK = 1024, LARGEST_LOG_BLOCK = 2 };
enum { ROOT_INODE = 2, OLD_INODE_SIZE = 128, FEATURE_FILE_TYPE = 2 };
enum { MODE_FORMAT = 0xf000, MODE_DIRECTORY = 0x4000 };

/* The start of each structure on the disk, for a little-endian machine. */
typedef struct {
    uint32_t inode_count, block_count, reserved_blocks, free_blocks, free_inodes;
    uint32_t first_data_block, log_block_size, log_fragment_size;
    uint32_t blocks_per_group, fragments_per_group, inodes_per_group, mount_time, write_time;
    uint16_t mount_count, most_mounts, magic, state, on_error, minor_revision;
    uint32_t check_time, check_interval, creator, revision;
    uint16_t reserved_user, reserved_group;
    uint32_t first_inode;
    uint16_t inode_size, group_number;
    uint32_t compatible_features, incompatible_features;
} superblock;

typedef struct {
    uint32_t block_bitmap, inode_bitmap, inode_table;
    uint16_t free_blocks, free_inodes, directories, unused[7];
} group_descriptor;

typedef struct {
    uint16_t mode, user;
    uint32_t size, times[4];
    uint16_t group, links;
    uint32_t sectors, flags, unused, first_block;
} inode;

typedef struct {
    const uint8_t *image;
    size_t image_size;
    superblock super;
    uint32_t block_size, inode_size, group_count;
    group_descriptor *groups;
} volume;

static bool is_on_disk(const volume *v, uint64_t offset, uint64_t size)
{
    return offset <= v->image_size && size <= v->image_size - offset;
}

static bool read_disk(const volume *v, uint64_t offset, void *to, size_t size)
{
    if (!is_on_disk(v, offset, size))
        return false;
    memcpy(to, v->image + offset, size);
    return true;
}

static bool read_superblock(volume *v)
{
    const superblock *s = &v->super;
    if (!read_disk(v, SUPERBLOCK_OFFSET, &v->super, sizeof v->super) || s->magic != MAGIC ||
        s->log_block_size > LARGEST_LOG_BLOCK || s->revision > 1 ||
        s->incompatible_features & ~FEATURE_FILE_TYPE)
        return false;
    v->block_size = SMALLEST_BLOCK << s->log_block_size;
    v->inode_size = s->revision ? s->inode_size : OLD_INODE_SIZE;
    if (v->inode_size < OLD_INODE_SIZE || v->inode_size > v->block_size ||
        v->inode_size & (v->inode_size - 1))
        return false;
    uint32_t bitmap_bits = 8 * v->block_size;
    if (s->blocks_per_group == 0 || s->blocks_per_group > bitmap_bits ||
        s->inodes_per_group > bitmap_bits || s->inode_count < ROOT_INODE ||
        s->first_data_block != (v->block_size == SMALLEST_BLOCK) ||
        s->block_count <= s->first_data_block)
        return false;
#ifdef CORRECTED
    if (s->inodes_per_group == 0 || !is_on_disk(v, 0, (uint64_t)s->block_count * v->block_size))
        return false;
#endif
    v->group_count = (s->block_count - s->first_data_block - 1) / s->blocks_per_group + 1;
    return true;
}

static bool is_in_group(const volume *v, uint32_t group, uint32_t block)
{
    uint64_t first = v->super.first_data_block + (uint64_t)group * v->super.blocks_per_group;
    return block >= first && block - first < v->super.blocks_per_group &&
           block < v->super.block_count;
}

static ext2_result read_descriptors(volume *v)
{
#ifdef CORRECTED
    uint64_t table_size = (uint64_t)v->group_count * sizeof *v->groups;
#else
    uint32_t table_size = v->group_count * (uint32_t)sizeof *v->groups;
#endif
    uint64_t offset = (uint64_t)(v->super.first_data_block + 1) * v->block_size;
    if (table_size == 0 || !is_on_disk(v, offset, table_size))
        return EXT2_BAD_DESCRIPTORS;
    v->groups = malloc(table_size);
    if (!v->groups)
        return EXT2_NO_MEMORY;
    memcpy(v->groups, v->image + offset, table_size);
    for (uint32_t i = 0; i < v->group_count; i++) {
        const group_descriptor *group = &v->groups[i];
        if (!is_in_group(v, i, group->block_bitmap) || !is_in_group(v, i, group->inode_bitmap) ||
            !is_in_group(v, i, group->inode_table))
            return EXT2_BAD_DESCRIPTORS;
    }
    return EXT2_MOUNTED;
}

static bool read_inode(const volume *v, uint32_t number, inode *found)
{
    uint32_t group = (number - 1) / v->super.inodes_per_group;
    uint32_t index = (number - 1) % v->super.inodes_per_group;
    if (group >= v->group_count)
        return false;
    uint64_t table = (uint64_t)v->groups[group].inode_table * v->block_size;
    return read_disk(v, table + (uint64_t)index * v->inode_size, found, sizeof *found);
}

static bool has_root(const volume *v)
{
    inode root;
    return read_inode(v, ROOT_INODE, &root) && (root.mode & MODE_FORMAT) == MODE_DIRECTORY &&
           root.links && root.size && root.first_block && root.first_block < v->super.block_count;
}

ext2_result ext2_mount(const uint8_t *image, size_t size)
{
    volume v = {.image = image, .image_size = size};
    ext2_result result = read_superblock(&v) ? read_descriptors(&v) : EXT2_BAD_SUPERBLOCK;
    if (result == EXT2_MOUNTED && !has_root(&v))
        result = EXT2_BAD_ROOT;
    free(v.groups);
    return result;
}
