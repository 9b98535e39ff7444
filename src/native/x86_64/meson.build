target_dependencies = [cc.find_library('Zydis', has_headers: 'Zydis/Zydis.h',
                                       required: native_feature)]
# For the library's own code that the engine executes.
target_baseline_arguments = ['-march=x86-64']

target_sources = files('calls.c', 'cpu.c', 'flags.c', 'formulas.c', 'idioms.c', 'jump_buffer.c',
  'varargs.c')
subdir('instructions')
subdir('translator')
