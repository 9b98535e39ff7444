embedding_code = static_library(
  'embedding-code', 'compiled.c', include_directories: public_include,
  c_args: get_variable('emulated_code_arguments', []),
  override_options: get_variable('emulated_code_options', []))
endless_dep = declare_dependency(
  compile_args: '-DSANITIZED=@0@'.format((get_option('b_sanitize') != 'none').to_int()),
  link_with: [static_library('endless-runs', 'endless.c', include_directories: public_include),
              embedding_code],
  dependencies: [scratch_dep, dependency('threads'), cc.find_library('m', required: false)])

unit_tests += [
  {'name': 'host', 'sources': files('test_host.c', 'jobs.c'), 'dependencies': endless_dep},
  {'name': 'stopping', 'sources': files('test_stopping.c'), 'dependencies': endless_dep},
  {'name': 'loading', 'sources': files('test_loading.c')},
]

# ThreadSanitizer would otherwise refuse to start a thread in a worker.
test('threads',
     executable('test-threads', 'test_threads.c', 'jobs.c', dependencies: [test_dep, endless_dep]),
     protocol: 'tap', timeout: 300,
     env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP', 'TSAN_OPTIONS': 'halt_on_error=1:die_after_fork=0'})
