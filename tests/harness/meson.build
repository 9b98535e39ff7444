# Where the engine is built too, the stand-ins win over it at the link.
unit_tests += {
  'name': 'harness-no-engine',
  'sources': files('no_engine.c') + (have_native ? files('../../src/harness/no_engine.c') : []),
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
  {'name': 'harness-calls', 'sources': files('calls.c'),
   'dependencies': [harness_subjects_dep, failing_malloc_dep]},
  {'name': 'harness-properties', 'sources': files('properties.c'),
   'dependencies': [harness_subjects_dep, scratch_dep]},
]

driver_python = find_program('python3', required: get_option('tests'))
if not driver_python.found() or meson.is_subproject() or meson.is_cross_build()
  subdir_done()
endif
has_cpp = add_languages('cpp', native: false, required: false)
driver_arguments = ['--source', meson.project_source_root(), '--build', meson.project_build_root(),
                    '--cc', ' '.join(cc.cmd_array()),
                    '--cxx', has_cpp ? ' '.join(meson.get_compiler('cpp').cmd_array()) : 'c++',
                    '--sanitize', get_option('b_sanitize')]
driver_environment = {'PYTHONPATH': meson.current_source_dir(), 'PYTHONDONTWRITEBYTECODE': '1'}
test('harness-programs', driver_python, args: [files('programs.py'), driver_arguments],
     env: driver_environment, depends: installed_targets, protocol: 'tap', timeout: 600)
