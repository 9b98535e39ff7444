/* A re-creation of mounting ext2, from the published layout of the disk; not Linux's code. Unless
 * CORRECTED is defined, it has two defects of the kind that EXE found: the size of the table of
 * group descriptors overflows, and the number of inodes in a group may be zero. */
#ifndef EXT2_H
#define EXT2_H

#include <stddef.h>
#include <stdint.h>

typedef enum {
    EXT2_MOUNTED,
    EXT2_BAD_SUPERBLOCK,
    EXT2_BAD_DESCRIPTORS,
    EXT2_BAD_ROOT,
    EXT2_NO_MEMORY
} ext2_result;

/* Reads and checks the superblock, the group descriptors and the root inode. */
ext2_result ext2_mount(const uint8_t *image, size_t size);

#endif
