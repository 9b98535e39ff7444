#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include "explore/share/fingerprint.h"

#include "support/hash.h"

#ifdef __linux__
#include <link.h>
#include <sys/auxv.h>

typedef struct {
    uintptr_t code;
    uint64_t binaries, subject;
} module_survey;

static uint64_t build_id_in(const uint8_t *notes, size_t size, size_t alignment)
{
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(notes + at);
        size_t contents = (at + sizeof *note + note->n_namesz + alignment - 1) & -alignment;
        if (note->n_type == NT_GNU_BUILD_ID && contents + note->n_descsz <= size)
            return hash_bytes(notes + contents, note->n_descsz);
        at = (contents + note->n_descsz + alignment - 1) & -alignment;
    }
    return 0;
}

/* A sanitizer would object to the padding between constants. */
__attribute__((no_sanitize("address"))) static uint64_t hash_segment(const uint8_t *bytes,
                                                                     size_t size)
{
    uint64_t hash = size;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ hash >> 29 ^ bytes[i]) * GOLDEN_RATIO;
    return hash;
}

/* Its build id or else, as data may have changed since it was loaded, its code and constants. */
static uint64_t module_hash(const struct dl_phdr_info *module)
{
    uint64_t hash = 0;
    for (const ElfW(Phdr) *p = module->dlpi_phdr;
         !hash && p < module->dlpi_phdr + module->dlpi_phnum; p++)
        if (p->p_type == PT_NOTE)
            hash = build_id_in((const uint8_t *)(module->dlpi_addr + p->p_vaddr), p->p_memsz,
                               p->p_align > 4 ? 8 : 4);
    if (hash)
        return hash;
    for (const ElfW(Phdr) *p = module->dlpi_phdr; p < module->dlpi_phdr + module->dlpi_phnum; p++)
        if (p->p_type == PT_LOAD && (p->p_flags & (PF_R | PF_W)) == PF_R)
            hash = hash_join(
                hash, hash_segment((const uint8_t *)(module->dlpi_addr + p->p_vaddr), p->p_filesz));
    return hash;
}

static bool module_holds(const struct dl_phdr_info *module, uintptr_t address)
{
    for (const ElfW(Phdr) *p = module->dlpi_phdr; p < module->dlpi_phdr + module->dlpi_phnum; p++)
        if (p->p_type == PT_LOAD && address - module->dlpi_addr - p->p_vaddr < p->p_memsz)
            return true;
    return false;
}

static int survey_module(struct dl_phdr_info *module, size_t size, void *user)
{
    (void)size;
    module_survey *survey = user;
    if (module_holds(module, getauxval(AT_SYSINFO_EHDR)))
        return 0; /* the kernel's own, which is never executed */
    uint64_t hash = module_hash(module);
    survey->binaries += hash_word(hash);
    if (module_holds(module, survey->code))
        survey->subject = hash_join(hash, survey->code - module->dlpi_addr);
    return 0;
}

static bool survey_modules(uintptr_t code, fingerprint *out)
{
    module_survey survey = {.code = code};
    dl_iterate_phdr(survey_module, &survey);
    out->binaries = survey.binaries;
    out->subject = survey.subject;
    return survey.subject != 0;
}
#else
static bool survey_modules(uintptr_t code, fingerprint *out)
{
    (void)code, (void)out;
    return false;
}
#endif

bool fingerprint_of(const sx_context *cx, const subject *s, fingerprint *out)
{
    const options *o = &cx->shared.options;
    if (!s->code || !survey_modules(s->code, out))
        return false;
    out->subject = hash_join(hash_join(out->subject, s->variant), hash_string(o->label));
    out->options = hash_join(hash_join(o->strict, o->alloc_may_fail), hash_string(o->allow_calls));
    for (size_t kind = 0; kind < FAULT_KIND_COUNT; kind++)
        out->options = hash_join(out->options, o->check[kind]);
    return true;
}

const char *fingerprint_difference(const fingerprint *a, const fingerprint *b)
{
    return a->binaries != b->binaries ? "other binaries"
           : a->subject != b->subject ? "another entry, size or label"
           : a->options != b->options
               ? "other options (check.*, strict, alloc-may-fail, allow-calls)"
               : NULL;
}

void put_fingerprint(encoder *e, const fingerprint *f)
{
    put_number(e, f->binaries);
    put_number(e, f->subject);
    put_number(e, f->options);
}

fingerprint take_fingerprint(decoder *d)
{
    fingerprint f;
    f.binaries = take_number(d);
    f.subject = take_number(d);
    f.options = take_number(d);
    return f;
}
