coverage_subject = shared_library('coverage-subject', 'subject.c',
                                  override_options: ['optimization=0', 'debug=true',
                                                     'b_sanitize=none', 'b_coverage=false'])
unit_tests += {'name': 'coverage', 'sources': files('test_library.c'),
               'dependencies': [scratch_dep, failing_malloc_dep,
                                declare_dependency(link_with: coverage_subject)]}

if have_native and find_program('gcov', required: false).found()
  foreach script : cjson_dep.found() ? ['measure', 'page'] : ['measure']
    test('coverage-' + script, find_program('python3'),
         args: ['-B', files(script + '.py'), symexe_command, files('subject.c')],
         depends: installed_targets, timeout: 300)
  endforeach
endif
