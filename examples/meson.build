inversion_example = executable('inversion', 'inversion.c', dependencies: symexe_dep)

subdir('bpf')
