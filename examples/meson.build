inversion_example = executable('inversion', 'inversion.c', dependencies: symexe_dep)
tracer_example = executable('tracer', 'tracer.c', dependencies: symexe_dep)

subdir('bpf')
subdir('libraries')
