options_page = meson.project_source_root() / 'docs' / 'options.md'
options_page_dep = declare_dependency(compile_args: '-DOPTIONS_PAGE="@0@"'.format(options_page))

unit_tests += [
  {'name': 'support-containers', 'sources': files('test_containers.c'),
   'dependencies': failing_malloc_dep},
  {'name': 'support-text', 'sources': files('test_text.c')},
  {'name': 'support-files', 'sources': files('test_files.c'),
   'dependencies': [scratch_dep, failing_malloc_dep]},
  {'name': 'support-option-values', 'sources': files('test_option_values.c'),
   'dependencies': options_page_dep},
  {'name': 'support-option-syntax', 'sources': files('test_option_syntax.c'),
   'dependencies': [scratch_dep, failing_malloc_dep]},
]
