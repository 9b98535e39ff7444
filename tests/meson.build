test_dep = declare_dependency(dependencies: [internal_dep, cmocka_dep],
                              include_directories: include_directories('.'))

# Files named test_* hold cmocka cases; the other C files are their helpers and the code under test.
# Each folder lists its cmocka programs here as
# {'name': ..., 'sources': ..., 'dependencies': ..., 'link_args': ...}; the last two are optional.
unit_tests = []

subdir('common')
subdir('layers')
subdir('support')
subdir('expr')
subdir('solver')
subdir('report')
subdir('memory')
subdir('api')
subdir('native')
subdir('harness')
subdir('frameworks')
subdir('exceptions')
subdir('world')
subdir('cpp')
subdir('cli')
if have_native
  subdir('equivalence')
endif
subdir('coverage')
subdir('fuzzers')
subdir('abi')
subdir('install')
subdir('examples')
subdir('studies')
subdir('share')
subdir('formats')
subdir('parsers')
subdir('disk_failures')
subdir('misuse')
subdir('embedding')
subdir('bench')
subdir('python')
subdir('docs')

foreach unit : unit_tests
  program = executable('test-' + unit['name'], unit['sources'],
                       dependencies: [test_dep, unit.get('dependencies', [])],
                       link_args: unit.get('link_args', []))
  unit_environment = {'CMOCKA_MESSAGE_OUTPUT': 'TAP'}
  # Two programs that link the same objects in another order would share a file, and one lose.
  if get_option('count_lines')
    unit_environment += {
      'LLVM_PROFILE_FILE': meson.project_build_root() / 'counts' / unit['name'] + '-%m.profraw'}
  endif
  test(unit['name'], program, protocol: 'tap', env: unit_environment, timeout: 300)
endforeach
