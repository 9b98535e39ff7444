merge_subjects = []
foreach level : ['0', '2']
  merge_subjects += static_library('merge-subjects-O' + level, 'subjects.c',
                                   c_args: '-DSUBJECTS=subjects_O' + level,
                                   include_directories: [public_include, '../..'],
                                   override_options: ['optimization=' + level, 'debug=true',
                                                      'b_sanitize=none', 'b_coverage=false'])
endforeach

unit_tests += {'name': 'merge', 'sources': files('test_merge.c'),
               'dependencies': [failing_malloc_dep, declare_dependency(link_with: merge_subjects)]}
