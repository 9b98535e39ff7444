/* libdw's functions. A host that runs no compiled code calls none, so the first image loads them.
 */
#ifndef NATIVE_IMAGE_LIBDW_H
#define NATIVE_IMAGE_LIBDW_H

#include <elfutils/libdwelf.h>

#include "support/heap.h"

/* clang-format off */
#define LIBDW_FUNCTIONS(F) \
    F(dwarf_aggregate_size) F(dwarf_attr) F(dwarf_attr_integrate) F(dwarf_begin_elf) \
    F(dwarf_cfi_addrframe) F(dwarf_cfi_end) F(dwarf_child) F(dwarf_cu_die) F(dwarf_cu_getdwarf) \
    F(dwarf_cu_info) F(dwarf_end) F(dwarf_entrypc) F(dwarf_filesrc) F(dwarf_formref_die) \
    F(dwarf_formstring) F(dwarf_formudata) F(dwarf_frame_cfa) F(dwarf_frame_info) \
    F(dwarf_frame_register) F(dwarf_get_units) F(dwarf_getcfi) F(dwarf_getcfi_elf) \
    F(dwarf_getelf) F(dwarf_getlocation) F(dwarf_getlocation_addr) F(dwarf_getsrc_die) \
    F(dwarf_getsrcfiles) F(dwarf_getsrclines) F(dwarf_hasattr) F(dwarf_hasattr_integrate) \
    F(dwarf_haschildren) F(dwarf_lineaddr) F(dwarf_linecol) F(dwarf_lineendsequence) \
    F(dwarf_lineno) F(dwarf_linesrc) F(dwarf_new_oom_handler) F(dwarf_nextcu) \
    F(dwarf_onesrcline) F(dwarf_peel_type) F(dwarf_ranges) F(dwarf_setalt) F(dwarf_siblingof) \
    F(dwarf_tag) F(dwarf_whatform) F(dwelf_dwarf_gnu_debugaltlink) F(dwelf_elf_gnu_build_id) \
    F(dwelf_elf_gnu_debuglink)
/* clang-format on */

#define LIBDW_MEMBER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
typedef struct {
    LIBDW_FUNCTIONS(LIBDW_MEMBER)
} libdw_functions;

extern libdw_functions libdw;

bool libdw_load(heap *h); /* see lazy_library_load() */

#endif
