#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include "explore/share/binaries.h"

#ifdef __linux__
#include <link.h>
#include <sys/auxv.h>

#include "explore/share/start_state.h"
#include "solver/base/z3_library.h"
#include "support/build_id.h"
#include "support/digest.h"
#include "support/fork_guard.h"
#include "support/runtime_library.h"
#include "support/vector.h"

#define COMMAND "symexe-command"

typedef enum { ROLE_OTHER, ROLE_OURS, ROLE_PLATFORM } binary_role;

/* Stored fingerprints depend on this list, so it takes no name that is in use today. */
static const char *const our_prefixes[] = {"libsymexe.so", "libsymexe-harnesses.so", COMMAND};

/* It holds digests and no pointers, as another thread may unload the binary. */
typedef struct {
    uint64_t identity, name;
    uintptr_t start, end;
    size_t first_need, need_count;
    binary_role role;
    bool holds_function, serves_us, counts;
} binary;

typedef struct {
    heap *heap;
    uintptr_t function, function_offset;
    VECTOR(binary) binaries;
    VECTOR(uint64_t) needs;   /* names */
    VECTOR(placement) placed; /* of those that count */
    bool in_command;
    uint64_t data;
} survey;

typedef struct dl_phdr_info loaded;
typedef ElfW(Phdr) segment;
typedef ElfW(Dyn) dynamic_entry;

static const segment *segments_end(const loaded *l) { return l->dlpi_phdr + l->dlpi_phnum; }

static const void *start_of(const loaded *l, const segment *s)
{
    return (const void *)(l->dlpi_addr + s->p_vaddr);
}

static bool holds(const loaded *l, uintptr_t address)
{
    for (const segment *s = l->dlpi_phdr; s < segments_end(l); s++)
        if (s->p_type == PT_LOAD && address - (uintptr_t)start_of(l, s) < s->p_memsz)
            return true;
    return false;
}

/* A sanitizer would object to the padding between constants. */
__attribute__((no_sanitize("address"))) static uint64_t
add_segment(uint64_t digest, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        digest = digest_add_byte(digest, bytes[i]);
    return digest;
}

static build_id build_id_of(const loaded *l)
{
    build_id id = {0};
    for (const segment *s = l->dlpi_phdr; s < segments_end(l); s++)
        if (s->p_type == PT_NOTE)
            build_id_read(start_of(l, s), s->p_filesz, s->p_align, &id);
    return id;
}

/* Its build id or else, as data may have changed since it was loaded, its code and constants. */
static uint64_t identity_of(const loaded *l)
{
    build_id id = build_id_of(l);
    uint64_t digest = digest_of(id.bytes, id.size);
    for (const segment *s = l->dlpi_phdr; !id.size && s < segments_end(l); s++)
        if (s->p_type == PT_LOAD && (s->p_flags & (PF_R | PF_W)) == PF_R)
            digest = add_segment(digest, start_of(l, s), s->p_filesz);
    return digest;
}

static const char *leaf_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static uint64_t name_digest(const char *name)
{
    return digest_add_text(EMPTY_DIGEST, leaf_of(name));
}

static binary_role role_of(const char *name, const char *path)
{
    for (size_t i = 0; i < COUNT_OF(our_prefixes); i++)
        if (strncmp(name, our_prefixes[i], strlen(our_prefixes[i])) == 0)
            return ROLE_OURS;
    /* glibc loads these for iconv(), at a moment that does not change the search. */
    bool is_converter = path && strstr(path, "/gconv/");
    return is_converter || is_runtime_library(name) ? ROLE_PLATFORM : ROLE_OTHER;
}

/* Notes what the binary needs, and returns the name by which others would need it. */
static const char *read_names(survey *all, const loaded *l)
{
    const dynamic_entry *entries = NULL;
    for (const segment *s = l->dlpi_phdr; s < segments_end(l); s++)
        if (s->p_type == PT_DYNAMIC)
            entries = start_of(l, s);
    const char *strings = NULL, *name = l->dlpi_name ? l->dlpi_name : "";
    /* Some loaders relocate this entry, and some do not. */
    for (const dynamic_entry *e = entries; e && e->d_tag != DT_NULL; e++)
        if (e->d_tag == DT_STRTAB)
            strings = (const char *)(e->d_un.d_ptr + (holds(l, e->d_un.d_ptr) ? 0 : l->dlpi_addr));
    for (const dynamic_entry *e = entries; strings && e->d_tag != DT_NULL; e++) {
        if (e->d_tag == DT_SONAME)
            name = strings + e->d_un.d_val;
        else if (e->d_tag == DT_NEEDED)
            (void)vector_push(all->heap, &all->needs, name_digest(strings + e->d_un.d_val));
    }
    return leaf_of(name);
}

static int note_binary(loaded *l, size_t size, void *user)
{
    (void)size;
    survey *all = user;
    if (holds(l, getauxval(AT_SYSINFO_EHDR)))
        return 0; /* the kernel's own, which is never executed */
    binary b = {.identity = identity_of(l),
                .first_need = all->needs.count,
                .holds_function = holds(l, all->function)};
    for (const segment *s = l->dlpi_phdr; s < segments_end(l); s++) {
        if (s->p_type == PT_LOAD && !b.end)
            b.start = (uintptr_t)start_of(l, s);
        if (s->p_type == PT_LOAD)
            b.end = (uintptr_t)start_of(l, s) + s->p_memsz;
    }
    const char *name = read_names(all, l);
    all->in_command |= strcmp(name, COMMAND) == 0;
    b.name = name_digest(name);
    b.role = role_of(name, l->dlpi_name);
    b.need_count = all->needs.count - b.first_need;
    if (b.holds_function)
        all->function_offset = all->function - l->dlpi_addr;
    (void)vector_push(all->heap, &all->binaries, b);
    return 0;
}

/* Sets `counts`, or else `serves_us`, on the binary and on all that it needs in turn. */
static void mark_from(survey *all, binary *b, bool counts)
{
    bool *mark = counts ? &b->counts : &b->serves_us;
    if (*mark)
        return;
    *mark = true;
    for (size_t need = b->first_need; need < b->first_need + b->need_count; need++)
        for (size_t i = 0; i < all->binaries.count; i++) {
            binary *other = &all->binaries.items[i];
            if (other->name != all->needs.items[need] || other->role != ROLE_OTHER)
                continue;
            mark_from(all, other, counts);
            /* A later one of that name was loaded by its path, as a build under test is. */
            if (!counts)
                break;
        }
}

/* What we need, such as zlib for libdw, counts only if the code under test needs it too. */
static void choose_binaries(survey *all)
{
    for (size_t i = 0; i < all->binaries.count; i++) {
        binary *b = &all->binaries.items[i];
        if (b->role == ROLE_OURS ||
            (*z3_library_name() && b->name == name_digest(z3_library_name())))
            mark_from(all, b, false);
    }
    for (size_t i = 0; i < all->binaries.count; i++) {
        binary *b = &all->binaries.items[i];
        if (b->holds_function ? b->role != ROLE_OURS : b->role == ROLE_OTHER && !b->serves_us)
            mark_from(all, b, true);
    }
}

/* Under the command, the variables of the code under test are as its constructors left them. Any
 * other host has its own among them, such as the shard's name, and so does a library that we use.
 */
static int note_data(loaded *l, size_t size, void *user)
{
    (void)size;
    survey *all = user;
    for (size_t i = 0; i < all->binaries.count; i++) {
        const binary *b = &all->binaries.items[i];
        if (!b->counts || !holds(l, b->start))
            continue;
        if (!build_id_of(l).size)
            all->data += digest_add_number(b->identity, digest_initial_data(l));
        if (all->in_command && b->role == ROLE_OTHER && !b->serves_us)
            all->data += digest_add_number(
                b->identity, digest_current_data(l, all->placed.items, all->placed.count));
    }
    return 0;
}

static void visit_binaries(int (*visit)(loaded *, size_t, void *), survey *all)
{
    fork_guard_lock();
    dl_iterate_phdr(visit, all);
    fork_guard_unlock();
}

bool binaries_identify(heap *h, uintptr_t function, binary_digests *out)
{
    survey all = {.heap = h, .function = function};
    visit_binaries(note_binary, &all);
    choose_binaries(&all);
    bool found = false;
    *out = (binary_digests){0};
    for (size_t i = 0; i < all.binaries.count; i++) {
        const binary *b = &all.binaries.items[i];
        found |= b->holds_function;
        if (!b->counts)
            continue;
        out->all += b->identity; /* a sum, since the order of loading does not matter */
        (void)vector_push(h, &all.placed, (placement){b->start, b->end, b->identity});
        if (b->holds_function)
            out->function = digest_add_number(b->identity, all.function_offset);
    }
    visit_binaries(note_data, &all);
    out->data = all.data;
    vector_free(h, &all.placed);
    vector_free(h, &all.binaries);
    vector_free(h, &all.needs);
    return found && !h->exhausted;
}
#else
bool binaries_identify(heap *h, uintptr_t function, binary_digests *out)
{
    (void)h, (void)function, (void)out;
    return false;
}
#endif
