changing_calls = ['write', 'close', 'open', 'open64', 'openat', 'openat64', 'rename', 'renameat',
                  'unlink', 'unlinkat', 'mkdir', 'mkdirat']
if not cc.has_function('openat64')
  subdir_done()
endif

disk_failure_dependencies = [scratch_dep]
if get_option('b_sanitize') != 'none'
  disk_failure_dependencies += declare_dependency(compile_args: '-DSANITIZED')
endif
if have_native
  disk_failure_dependencies += declare_dependency(
    compile_args: '-DHAVE_TARGET',
    link_with: shared_library('disk-failure-target', '../share/parser.c',
                              override_options: ['optimization=0', 'debug=true',
                                                 'b_sanitize=none', 'b_coverage=false']))
endif
unit_tests += {'name': 'disk-failures', 'sources': files('test_disk_failures.c', 'failing_disk.c'),
               'dependencies': disk_failure_dependencies,
               'link_args': '-Wl,--wrap=' + ',--wrap='.join(changing_calls)}

# A program that counts its lines could not save the counts under the limit.
if have_native and can_drive and not get_option('count_lines')
  test('disk-failures-commands', driver_python, args: [files('commands.py'), driver_arguments],
       env: driver_environment, depends: installed_targets, protocol: 'tap', timeout: 300)
endif
