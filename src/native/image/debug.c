#include "native/image/debug.h"

#include <dwarf.h>
#include <errno.h>
#include <setjmp.h>

#include "native/image/scopes.h"

const char *debug_string(Dwarf_Die *entry, unsigned attribute)
{
    Dwarf_Attribute found;
    return dwarf_formstring(dwarf_attr_integrate(entry, attribute, &found));
}

uint64_t debug_number(Dwarf_Die *entry, unsigned attribute)
{
    Dwarf_Attribute found;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr_integrate(entry, attribute, &found), &number) == 0 ? number
                                                                                         : 0;
}

static bool dimension_of(Dwarf_Die *range, Dwarf_Word *count)
{
    Dwarf_Attribute found;
    if (dwarf_formudata(dwarf_attr(range, DW_AT_count, &found), count) == 0)
        return true;
    if (dwarf_formudata(dwarf_attr(range, DW_AT_upper_bound, &found), count) != 0)
        return false;
    *count += 1 - debug_number(range, DW_AT_lower_bound);
    return true;
}

/* libdw needs an array's language for its lower bound, and the units that dwz makes have none. */
bool debug_type_size(Dwarf_Die *type, Dwarf_Word *size)
{
    enum { MOST_NESTED = 64 };
    Dwarf_Die at = *type, range;
    Dwarf_Word elements = 1, count;
    for (int depth = 0; dwarf_aggregate_size(&at, size) != 0; depth++) {
        Dwarf_Attribute element;
        if (depth == MOST_NESTED || dwarf_peel_type(&at, &at) != 0 ||
            dwarf_tag(&at) != DW_TAG_array_type || dwarf_child(&at, &range) != 0)
            return false;
        do {
            if (!dimension_of(&range, &count))
                return false;
            elements *= count;
        } while (dwarf_siblingof(&range, &range) == 0);
        if (!dwarf_formref_die(dwarf_attr(&at, DW_AT_type, &element), &at))
            return false;
    }
    *size *= elements;
    return true;
}

bool debug_add_ranges(heap *h, const module *m, Dwarf_Die *entry, uint64_t owner, span_vector *to)
{
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &start, &end)) > 0;) {
        /* Linkers move dropped code to 0, 1 or -1. */
        bool kept = start > 1 && start < end &&
                    module_mapping(m, m->bias + start).permissions & MAY_EXECUTE;
        if (kept && !vector_push(h, to, (span){interval_before(start, end), owner}))
            return false;
    }
    return true;
}

/* When libdw cannot allocate, it exits the process, or calls a handler that takes no argument and
 * must not return. This is set only while debug_answer() runs. */
static _Thread_local jmp_buf *escape;

__attribute__((noreturn)) static void escape_from_libdw(void) { longjmp(*escape, 1); }

static Dwarf *open_dwarf(Elf *file)
{
    Dwarf *dwarf = file ? dwarf_begin_elf(file, DWARF_C_READ, NULL) : NULL;
    if (dwarf)
        dwarf_new_oom_handler(dwarf, escape_from_libdw);
    return dwarf;
}

static Dwarf *open_if_it_has_units(Elf *file)
{
    Dwarf *dwarf = open_dwarf(file);
    Dwarf_Off next;
    if (dwarf && dwarf_nextcu(dwarf, 0, &next, NULL, NULL, NULL, NULL) == 0)
        return dwarf;
    dwarf_end(dwarf);
    return NULL;
}

static const char *first_split_name(Dwarf *dwarf)
{
    Dwarf_Die root;
    uint8_t type;
    for (Dwarf_CU *unit = NULL;
         dwarf_get_units(dwarf, unit, &unit, NULL, &type, &root, NULL) == 0;) {
        Dwarf_Attribute name;
        if (type == DW_UT_skeleton && (dwarf_attr(&root, DW_AT_dwo_name, &name) ||
                                       dwarf_attr(&root, DW_AT_GNU_dwo_name, &name)))
            return dwarf_formstring(&name);
    }
    return NULL;
}

static void look_for_moved_split_files(debug_index *index, const char *path)
{
    const char *name = first_split_name(index->dwarf);
    Dwarf *again =
        name ? begin_dwarf_near_split_file(dwarf_getelf(index->dwarf), path, name, &index->reopened)
             : NULL;
    if (!again)
        return;
    dwarf_new_oom_handler(again, escape_from_libdw);
    dwarf_end(index->dwarf);
    index->dwarf = again;
}

/* The units are walked because clang emits no .debug_aranges. */
static bool list_units(image *im, module *m, debug_index *index)
{
    index->dwarf = open_if_it_has_units(module_own_file(im, m));
    const char *path = m->files.own_path;
    if (!index->dwarf) {
        index->dwarf = open_if_it_has_units(module_separate_file(im, m));
        path = m->files.separate_path;
    }
    if (!index->dwarf)
        return m->role != MODULE_USER || m->files.separate_sought;
    look_for_moved_split_files(index, path);

    /* Left to itself, libdw would keep an inheritable descriptor of this file. */
    index->shared_file = open_shared_debug_file(index->dwarf, path);
    index->shared = open_dwarf(index->shared_file);
    if (index->shared)
        dwarf_setalt(index->dwarf, index->shared);

    Dwarf_Die root;
    uint8_t type;
    for (Dwarf_CU *unit = NULL;
         dwarf_get_units(index->dwarf, unit, &unit, NULL, &type, &root, NULL) == 0;) {
        if (type != DW_UT_compile && type != DW_UT_skeleton)
            continue;
        if (!debug_add_ranges(im->heap, m, &root, index->units.count, &index->ranges) ||
            !vector_push(im->heap, &index->units, (debug_unit){.skeleton = root, .root = root}))
            return false;
    }
    spans_settle(&index->ranges);
    return true;
}

/* Its state is not to be trusted, but strings that were handed out point into it. */
static void abandon_index(module *m)
{
    if (!m->debug)
        return;
    m->debug->next_abandoned = m->abandoned_debug;
    m->abandoned_debug = m->debug;
    m->debug = NULL;
}

static bool open_index(image *im, module *m)
{
    m->debug = heap_zeroed(im->heap, 1, sizeof *m->debug);
    if (m->debug && !list_units(im, m, m->debug))
        abandon_index(m);
    return m->debug != NULL;
}

enum { SPARE_BYTES = 2 << 20, AMPLE_BYTES = 16 << 20, QUESTIONS_PER_PROBE = 32 };

/* Some failed allocations make libdw crash. A probe takes three system calls, so it serves for
 * several questions, while the heap has not taken half of what it found. */
static bool has_room_for_question(image *im, const module *m)
{
    if (m->debug && im->probe.questions_left && im->heap->used < im->probe.used + SPARE_BYTES / 2) {
        im->probe.questions_left--;
        return true;
    }
    bool has_room = heap_has_room(im->heap, m->debug ? SPARE_BYTES : AMPLE_BYTES);
    im->probe.questions_left = has_room ? QUESTIONS_PER_PROBE : 0;
    im->probe.used = im->heap->used;
    return has_room;
}

/* Elsewhere libdw reports a failed allocation as it does a missing entry. errno alone does not
 * tell, because malloc() may also set it on the way to a success. */
static bool memory_ran_out(heap *h) { return errno == ENOMEM && !heap_has_room(h, AMPLE_BYTES); }

static const void *find_guarded(image *im, module *m, uint64_t address, debug_finder *find)
{
    if (!has_room_for_question(im, m))
        return NULL;
    jmp_buf here;
    escape = &here;
    if (setjmp(here)) {
        escape = NULL;
        im->heap->exhausted = true;
        abandon_index(m);
        return NULL;
    }
    errno = 0;
    const void *answer = m->debug || open_index(im, m) ? find(im, m, address) : NULL;
    escape = NULL;
    bool may_be_wrong = errno == ENOMEM && !m->abandoned_debug;
    bool ran_out = memory_ran_out(im->heap);
    if (!ran_out && !may_be_wrong)
        return answer;
    abandon_index(m);
    /* The shortage may have passed, so each module gets a second try. */
    return ran_out || !m->abandoned_debug ? NULL : find_guarded(im, m, address, find);
}

const void *debug_answer(image *im, module *m, question_kind kind, uint64_t address,
                         debug_finder *find)
{
    const uint64_t *known = m->debug ? map_find(&m->debug->answers[kind], address) : NULL;
    if (known)
        return (const void *)*known;
    int host_errno = errno;
    const void *answer = find_guarded(im, m, address, find);
    errno = host_errno;
    if (answer)
        map_set(im->heap, &m->debug->answers[kind], address, (uintptr_t)answer);
    return answer;
}

static void forget_functions(heap *h, debug_unit *unit)
{
    while (unit->functions.count)
        function_free(h, vector_pop(&unit->functions));
    vector_free(h, &unit->functions);
    vector_free(h, &unit->ranges);
    unit->progress = UNIT_UNREAD;
}

static void free_index(heap *h, debug_index *index)
{
    for (size_t i = 0; i < index->units.count; i++)
        forget_functions(h, &index->units.items[i]);
    vector_free(h, &index->units);
    vector_free(h, &index->ranges);
    for (size_t kind = 0; kind < QUESTION_KINDS; kind++)
        map_free(h, &index->answers[kind]);
    vector_free(h, &index->outline);
    vector_free(h, &index->parents);
    vector_free(h, &index->frames);
    vector_free(h, &index->in_scope);
    vector_free(h, &index->all);
    if (index->unwind_tables)
        dwarf_cfi_end(index->unwind_tables);
    dwarf_end(index->dwarf);
    dwarf_end(index->shared);
    elf_end(index->shared_file);
    elf_end(index->reopened);
    heap_free(h, index);
}

void debug_free(heap *h, module *m)
{
    abandon_index(m);
    while (m->abandoned_debug) {
        debug_index *index = m->abandoned_debug;
        m->abandoned_debug = index->next_abandoned;
        free_index(h, index);
    }
}

static bool add_function(heap *h, const module *m, debug_unit *unit, Dwarf_Die *entry)
{
    size_t known = unit->ranges.count;
    if (!debug_add_ranges(h, m, entry, unit->functions.count, &unit->ranges))
        return false;
    if (unit->ranges.count == known)
        return true;
    debug_function *function = function_new(h, entry);
    if (function && vector_push(h, &unit->functions, function))
        return true;
    function_free(h, function);
    return false;
}

static bool has_import(Dwarf_Die *entry)
{
    Dwarf_Attribute link;
    Dwarf_Die imported;
    return dwarf_formref_die(dwarf_attr(entry, DW_AT_import, &link), &imported);
}

/* Nearly all functions are at the top level or in namespaces, so the rest of a unit is read only
 * if one is missed: a nested function, or a method of a local class. */
static bool list_functions(heap *h, const module *m, debug_unit *unit, bool everywhere)
{
    forget_functions(h, unit);
    uint8_t type;
    Dwarf_Die split;
    if (dwarf_cu_info(unit->skeleton.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 &&
        type == DW_UT_skeleton && split.addr) {
        unit->root = split;
        dwarf_new_oom_handler(dwarf_cu_getdwarf(split.cu), escape_from_libdw);
    }

    debug_index *index = m->debug;
    index->parents.count = 0;
    bool ok = vector_push(h, &index->parents, unit->root);
    while (ok && index->parents.count) {
        Dwarf_Die parent = vector_pop(&index->parents), entry;
        for (int end = dwarf_child(&parent, &entry); ok && !end;
             end = dwarf_siblingof(&entry, &entry)) {
            int tag = dwarf_tag(&entry);
            /* dwz moves the types that units share into one that they import. */
            unit->has_types |= tag == DW_TAG_base_type || tag == DW_TAG_pointer_type ||
                               (tag == DW_TAG_imported_unit && has_import(&entry));
            if (tag == DW_TAG_subprogram)
                ok = add_function(h, m, unit, &entry);
            if (ok && (everywhere || tag == DW_TAG_namespace) && dwarf_haschildren(&entry) > 0)
                ok = vector_push(h, &index->parents, entry);
        }
    }
    if (!ok) {
        forget_functions(h, unit);
        return false;
    }
    spans_settle(&unit->ranges);
    unit->progress = everywhere ? UNIT_READ : UNIT_TOP_LEVEL_READ;
    return true;
}

bool debug_find(image *im, const module *m, uint64_t address, debug_unit **unit,
                debug_function **function)
{
    const span *range = spans_find(&m->debug->ranges, address);
    debug_unit *holder = range ? &m->debug->units.items[range->owner] : NULL;
    *unit = holder;
    *function = NULL;
    if (!holder)
        return true;
    while (!(range = spans_find(&holder->ranges, address)) && holder->progress != UNIT_READ)
        if (!list_functions(im->heap, m, holder, holder->progress == UNIT_TOP_LEVEL_READ))
            return false;
    if (range)
        *function = holder->functions.items[range->owner];
    return !range || function_read(im->heap, m, *function);
}
