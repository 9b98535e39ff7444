# Where the engine is built too, the stand-ins win over it at the link.
unit_tests += {
  'name': 'harness-no-engine',
  'sources': [files('test_no_engine.c'),
              have_native ? files('../../src/harness/no_engine.c') : []],
  'dependencies': scratch_dep,
}
if not have_native
  subdir_done()
endif

harness_subjects_dep = declare_dependency(
  link_with: static_library('harness-subjects', 'subjects.c',
                            c_args: emulated_code_arguments + ['-O0', '-g'],
                            include_directories: public_include,
                            override_options: emulated_code_options),
  dependencies: dependency('threads'))
unit_tests += [
  {'name': 'harness-calls', 'sources': files('test_calls.c'),
   'dependencies': [harness_subjects_dep, failing_malloc_dep]},
  {'name': 'harness-shared-pointers', 'sources': files('test_shared_pointers.c'),
   'dependencies': harness_subjects_dep},
  {'name': 'harness-properties', 'sources': files('test_properties.c'),
   'dependencies': [harness_subjects_dep, scratch_dep]},
]

if can_drive
  test('harness-programs', driver_python, args: [files('programs.py'), driver_arguments],
       env: driver_environment, depends: installed_targets, protocol: 'tap', timeout: 600)
endif
