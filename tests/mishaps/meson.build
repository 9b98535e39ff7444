changing_calls = ['write', 'close', 'open', 'open64', 'openat', 'openat64', 'rename', 'renameat',
                  'unlink', 'unlinkat', 'mkdir', 'mkdirat']
if not cc.has_function('openat64')
  subdir_done()
endif

mishap_dependencies = [scratch_dep]
if have_native
  mishap_dependencies += declare_dependency(
    compile_args: '-DHAVE_TARGET',
    link_with: shared_library('mishap-target', '../share/parser.c',
                              override_options: ['optimization=0', 'debug=true',
                                                 'b_sanitize=none', 'b_coverage=false']))
endif
unit_tests += {'name': 'mishaps', 'sources': files('mishaps.c', 'failing_disk.c'),
               'dependencies': mishap_dependencies,
               'link_args': '-Wl,--wrap=' + ',--wrap='.join(changing_calls)}
