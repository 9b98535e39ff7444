# A parent project. The test adds subprojects/symexe.wrap.
project('consumer', 'c', 'cpp', default_options: 'cpp_std=c++17')

symexe_dep = dependency('symexe', version: '>=1.0')
executable('host', 'host.c', dependencies: symexe_dep)
executable('cpp-host', 'host.cpp', dependencies: symexe_dep)
executable('klee-host', 'klee_host.c', dependencies: dependency('symexe-harnesses'))
test('version', find_program('symexe'), args: '--version')
