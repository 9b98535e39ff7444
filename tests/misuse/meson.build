api_fixture_dep = declare_dependency(sources: files('../api/fixture.c'),
                                     dependencies: [failing_malloc_dep, dependency('threads')])
misuse_subjects_dep = declare_dependency(
  link_with: static_library('misuse-subjects', 'subjects.c',
                            c_args: get_variable('emulated_code_arguments', []) + ['-O0', '-g'],
                            include_directories: public_include,
                            override_options: get_variable('emulated_code_options', [])))

# Under a sanitizer the long tests take only every so many cases, unless they get arguments.
sampling_dep = declare_dependency(
  compile_args: '-DSAMPLING=@0@'.format(get_option('b_sanitize') == 'none' ? 1 : 11))

unit_tests += [
  {'name': 'misuse-reentry', 'sources': files('test_reentry.c'), 'dependencies': api_fixture_dep},
  {'name': 'misuse-limits', 'sources': files('test_limits.c'),
   'dependencies': [api_fixture_dep, misuse_subjects_dep]},
  {'name': 'misuse-own-allocations', 'sources': files('test_own_allocations.c', 'scenarios.c'),
   'dependencies': [misuse_subjects_dep, scratch_dep, failing_malloc_dep, sampling_dep]},
  {'name': 'misuse-fuzzer',
   'sources': files('fuzzer/arguments.c', 'fuzzer/host.c', 'fuzzer/main.c', 'fuzzer/memory.c',
                    'fuzzer/native.c', 'fuzzer/paths.c', 'fuzzer/program.c', 'fuzzer/runs.c',
                    'fuzzer/values.c', 'fuzzer/world.c'),
   'dependencies': [misuse_subjects_dep, scratch_dep, failing_malloc_dep, sampling_dep],
   'link_args': ['-Wl,--wrap=sx_sub,--wrap=sx_next_path,--wrap=sx_symbol']},
]

# A sanitizer has its own malloc(), and reserves terabytes of address space.
if get_option('b_sanitize') == 'none' and cc.has_function('__libc_malloc')
  unit_tests += {'name': 'misuse-foreign-allocations',
                 'sources': files('test_foreign_allocations.c', 'scenarios.c'),
                 'dependencies': [misuse_subjects_dep, scratch_dep]}
endif
