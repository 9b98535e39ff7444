library_sources += files('../cpu.c', '../value.c')

# The shared library cannot link the instructions without the machine that they call.
if import('fs').size('../machine/meson.build') > 0
  library_sources += files('instruction.c')
endif
