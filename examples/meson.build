inversion_example = executable('inversion', 'inversion.c', dependencies: symexe_dep)
tracer_example = executable('tracer', 'tracer.c', dependencies: symexe_dep)

subdir('bpf')
subdir('cpp')
subdir('libraries')
subdir('studies')

# Its second test fails on purpose.
example_cmocka_dep = dependency('cmocka', required: false)
if have_native and example_cmocka_dep.found()
  executable('property', 'property.c', dependencies: [symexe_dep, example_cmocka_dep])
endif
if have_native
  subdir('equivalence')
  subdir('arithmetic')
endif
