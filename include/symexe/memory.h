/* Objects of untyped bytes, and pointers that know their bounds.
 *
 * Sizes and offsets are 64 bits wide. On an error each function records it and returns poison. */
#ifndef SYMEXE_MEMORY_H
#define SYMEXE_MEMORY_H

#include <symexe/path.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The range that a pointer may touch. A pointer loaded at a symbolic index has a guarded set of
 * ranges, so such a load does not fork. It lives as an sx_expr does. The fields are private. */
typedef struct {
    void *owner_;
    uint64_t id_;
} sx_bounds;

/* The offset counts from the start of the bounds. It may wander anywhere: only an access is
 * checked. A zeroed sx_ptr is the null pointer. */
typedef struct {
    sx_bounds bounds;
    sx_expr offset;
} sx_ptr;

/* A zero-filled object of any size, at no cost for the size. The name appears in faults. With
 * "check.leak", the objects of the three sx_alloc functions must be freed before the path ends. */
sx_ptr sx_alloc(sx_path *path, const char *name, sx_expr size);

/* The same, but an unwritten byte may hold anything: see the fault kind "uninitialized". */
sx_ptr sx_alloc_uninitialized(sx_path *path, const char *name, sx_expr size);

/* An object that starts as a copy of the host's bytes, at most 1 GiB of them. */
sx_ptr sx_alloc_copy(sx_path *path, const char *name, const void *bytes, size_t size);

/* An object whose bytes are a new input, of at most 1 GiB. */
sx_ptr sx_symbolic_bytes(sx_path *path, const char *name, size_t size);

/* The size is an input too, from `least` to `most`: the test case holds just that many bytes. */
sx_ptr sx_symbolic_buffer(sx_path *path, const char *name, size_t least, size_t most);

/* Overwrites `size` bytes with a new input. */
void sx_make_symbolic(sx_path *path, const char *name, sx_ptr at, size_t size);

/* From now on, a write to any part of the object is the fault "read-only-write". */
void sx_make_read_only(sx_path *path, sx_ptr object);

/* Ends an object's life. Anything but its start, or the null pointer, is a fault. */
void sx_free(sx_path *path, sx_ptr object);

/* Moves a pointer by a number of bytes, which may be negative. */
sx_ptr sx_ptr_add(sx_ptr p, sx_expr bytes);

/* `condition ? then : otherwise`, with no fork. */
sx_ptr sx_ptr_ite(sx_expr condition, sx_ptr then, sx_ptr otherwise);

/* The same place with the new bounds [p, p + size). An access must fit the old bounds as well. */
sx_ptr sx_ptr_narrow(sx_path *path, sx_ptr p, sx_expr size);

/* The signed distance a - b, and the order of two pointers. If they may point into different
 * objects, that is the fault "invalid-pointer". */
sx_expr sx_ptr_diff(sx_path *path, sx_ptr a, sx_ptr b);
sx_expr sx_ptr_lt(sx_path *path, sx_ptr a, sx_ptr b);
sx_expr sx_ptr_le(sx_path *path, sx_ptr a, sx_ptr b);

/* Whether any two pointers have the same address. */
sx_expr sx_ptr_eq(sx_path *path, sx_ptr a, sx_ptr b);

/* Objects have deterministic addresses, which is also what a stored pointer's bytes read as. */
sx_expr sx_ptr_to_int(sx_path *path, sx_ptr p);

/* The pointer gets the bounds of the whole object at or near that address, if there is one. */
sx_ptr sx_ptr_from_int(sx_path *path, sx_expr address);

/* The size of the bounds; the literal 0 for those of the null pointer. */
sx_expr sx_bounds_size(sx_bounds bounds);

/* The condition that `size` bytes at `p` can be read. It records no fault. */
sx_expr sx_in_bounds(sx_path *path, sx_ptr p, sx_expr size);

/* The same for a write. Since 1.1. */
sx_expr sx_ptr_writable(sx_path *path, sx_ptr p, sx_expr size);

/* The conditions that two pointers name one object, live or not, and that two ranges have a byte in
 * common. Neither records a fault. Since 1.1. */
sx_expr sx_ptr_same_object(sx_path *path, sx_ptr a, sx_ptr b);
sx_expr sx_ptr_overlap(sx_path *path, sx_ptr a, sx_expr a_size, sx_ptr b, sx_expr b_size);

/* An access records a fault if any input can make it invalid; the path goes on with the rest.
 * The value is as wide as the integer type. No alignment is required. */
sx_expr sx_load(sx_path *path, sx_ptr from, sx_type type);
void sx_store(sx_path *path, sx_ptr to, sx_type type, sx_expr value);

/* A pointer takes eight little-endian bytes, and keeps its bounds through sx_copy(). Other bytes
 * load as by sx_ptr_from_int(). */
sx_ptr sx_load_ptr(sx_path *path, sx_ptr from);
void sx_store_ptr(sx_path *path, sx_ptr to, sx_ptr value);

/* As memmove() and memset(), with an 8-bit `byte`. A size of zero is valid for any pointer. */
void sx_copy(sx_path *path, sx_ptr to, sx_ptr from, sx_expr size);
void sx_fill(sx_path *path, sx_ptr to, sx_expr byte, sx_expr size);

#ifdef __cplusplus
}
#endif

#endif
