#include "cli/instrumented.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

#include "support/vector.h"

static const struct {
    const char *symbol, *sanitizer;
} marks[] = {{"__msan_init", "memory"}, {"__tsan_init", "thread"}, {"__dfsan_arg_tls", "dataflow"}};

static const char *marked_in(Elf *elf, Elf_Scn *section)
{
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
        return NULL;
    Elf_Data *symbols = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        for (size_t k = 0; name && k < COUNT_OF(marks); k++)
            if (symbol.st_shndx != SHN_UNDEF && strcmp(name, marks[k].symbol) == 0)
                return marks[k].sanitizer;
    }
    return NULL;
}

const char *unsupported_sanitizer(const char *file_name)
{
    int file = open(file_name, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ, NULL);
    const char *found = NULL;
    for (Elf_Scn *section = NULL; !found && (section = elf_nextscn(elf, section));)
        found = marked_in(elf, section);
    elf_end(elf);
    close(file);
    return found;
}
