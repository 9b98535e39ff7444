library_sources += files('../cpu.c', '../value.c', 'instruction.c')
