# The fixtures are code under test, so they are built apart from the project's flags and sanitizers.
machine_fixtures = []
foreach compiler_name, names : {'gcc': ['gcc'], 'clang': ['clang', 'clang-14']}
  fixture_compiler = find_program(names, required: false)
  if not fixture_compiler.found()
    continue
  endif
  compile = [fixture_compiler, '-g', '-w', '-U_FORTIFY_SOURCE', '-shared', '-fPIC', '-Wl,-z,lazy',
             '-o', '@OUTPUT@', '@INPUT@']
  foreach level : ['O0', 'O1', 'O2', 'O3', 'Os']
    machine_fixtures += custom_target(
      input: ['fixtures/control.c', 'fixtures/idioms.c', 'fixtures/lifetimes.c',
              'fixtures/neighbours.c', 'fixtures/overruns.c'],
      output: 'cases-@0@-@1@.so'.format(compiler_name, level),
      depend_files: 'case.h',
      command: [compile, '-' + level])
  endforeach
  foreach level : ['O0', 'O2']
    machine_fixtures += custom_target(
      input: 'fixtures/members.c',
      output: 'members-@0@-@1@.so'.format(compiler_name, level),
      depend_files: 'case.h',
      command: [compile, '-' + level, '-fsanitize=bounds', '-fsanitize-undefined-trap-on-error'])
  endforeach
  # With a copy of the library of their own, so that a sanitizer in the test does not take its calls.
  foreach level : ['O0', 'O2', 'Os']
    machine_fixtures += custom_target(
      input: ['fixtures/checked.c', 'fixtures/lifetimes.c', 'fixtures/neighbours.c',
              'fixtures/strings_in_members.c',
              checked_library.extract_all_objects(recursive: false)],
      output: 'checked-@0@-@1@.so'.format(compiler_name, level),
      depend_files: 'case.h',
      command: [compile, '-' + level, '-DCHECKED', checked_flags[compiler_name], '-Wl,-Bsymbolic'])
  endforeach
  # Their constructors run on the host.
  if cc.get_define('__AVX2__', args: '-march=native') == ''
    continue
  endif
  foreach name, arguments : {
      'O0': ['-O0'],
      'O3': ['-O3'],
      'checked': ['-O2', '-DCHECKED', checked_flags[compiler_name], '-Wl,-Bsymbolic']}
    machine_fixtures += custom_target(
      input: ['fixtures/vectors.c',
              name == 'checked' ? checked_library.extract_all_objects(recursive: false) : []],
      output: 'vectors-@0@-@1@.so'.format(compiler_name, name),
      depend_files: 'case.h',
      command: [compile, '-march=x86-64-v3', arguments])
  endforeach
endforeach

test('machine-cases',
     executable('test-machine-cases', 'test_cases.c', 'explore.c', dependencies: test_dep),
     args: machine_fixtures, protocol: 'tap', env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP'}, timeout: 300)

reports_fixture = shared_module('reports', 'fixtures/reports.c',
                                c_args: ['-fno-sanitize=all', '-g'],
                                link_args: '-Wl,-z,lazy',
                                override_options: emulated_code_options)
test('machine-reports',
     executable('test-machine-reports', 'test_reports.c', 'explore.c',
                c_args: '-DFIXTURE="@0@"'.format(reports_fixture.full_path()),
                dependencies: [test_dep, failing_malloc_dep]),
     depends: reports_fixture, protocol: 'tap', env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP'}, timeout: 300)
