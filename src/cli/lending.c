#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include "cli/lending.h"

#include <dlfcn.h>
#include <string.h>

#include "support/vector.h"

enum { MOST_LOANS = 64 }; /* C++ has twenty such operators */

static struct {
    uintptr_t *slot, earlier;
} loans[MOST_LOANS];
static size_t loan_count;

static const char *const functions[] = {"malloc", "realloc", "free"};
static const char *const operators[] = {"_Znw", "_Zna", "_Zdl", "_Zda"};

static bool allocates(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (strcmp(name, functions[i]) == 0)
            return true;
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (strncmp(name, operators[i], strlen(operators[i])) == 0)
            return true;
    return false;
}

static bool lend(const loaded_object *library, const ElfW(Rela) * relocation,
                 const ElfW(Sym) * symbol, const char *name, void *lender)
{
    (void)symbol;
    void *own = allocates(name) ? dlsym(lender, name) : NULL;
    if (!own || owner_of(own) != lender)
        return true;
    uintptr_t *slot = (uintptr_t *)(library->l_addr + relocation->r_offset);
    loans[loan_count].slot = slot;
    loans[loan_count].earlier = *slot;
    loan_count += overwrite(slot, (uintptr_t)own);
    return loan_count < MOST_LOANS;
}

/* Spares most runs a walk through the thousands of names in libstdc++. */
static bool may_define_allocator(const loaded_object *object)
{
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        void *found = dlsym((void *)object, functions[i]);
        if (found && found != dlsym(RTLD_NEXT, functions[i]))
            return true;
    }
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (memmem(dynamic_table(object, DT_STRTAB), dynamic_value(object, DT_STRSZ), operators[i],
                   strlen(operators[i])))
            return true;
    return false;
}

const loaded_object *cxx_library(void) { return owner_of(dlsym(RTLD_DEFAULT, "_ZSt9terminatev")); }

void lend_allocator(const loaded_object *object)
{
    reclaim_allocator();
    if (!may_define_allocator(object))
        return;
    const loaded_object *library = cxx_library();
    if (library)
        visit_relocations(library, lend, (void *)object);
}

void reclaim_allocator(void)
{
    while (loan_count > 0) {
        loan_count--;
        overwrite(loans[loan_count].slot, loans[loan_count].earlier);
    }
}
