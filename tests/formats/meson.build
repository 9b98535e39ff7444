# The files in 1/ were written by release 1.0.0 and are never changed: a test that fails on them has
# found a broken promise. A new format gets a new folder.
samples_dep = declare_dependency(compile_args: '-DSAMPLES="@0@"'.format(meson.current_source_dir() / '1'))

unit_tests += [
  {'name': 'formats-inputs', 'sources': files('test_inputs.c'),
   'dependencies': [samples_dep, scratch_dep]},
  {'name': 'formats-options', 'sources': files('test_options.c'), 'dependencies': samples_dep},
]

if lmdb_dep.found() or own_redis_dep.found()
  unit_tests += {'name': 'formats-caches', 'sources': files('test_caches.c'),
                 'dependencies': [samples_dep, scratch_dep, sharing_dep, own_redis_dep]}
endif

# A shard knows its program by the build id and the function's place, so these are fixed here. The
# program takes the shared library, as a host does that outlives a release.
same_program = ['-Wl,--build-id=0x73796d6578652073616d706c65',
                '-Wl,--section-start=.subject=0x4000000']
if host_machine.system() == 'linux' and cc.has_multi_link_arguments(same_program)
  test('formats-searches',
       executable('test-formats-searches', 'test_searches.c', '../../src/support/codec.c',
                  support_for_reports,
                  include_directories: ['..', private_include],
                  dependencies: [symexe_dep, cmocka_dep, samples_dep, scratch_dep],
                  link_args: same_program),
       protocol: 'tap', env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP'}, timeout: 300)
endif

if have_native and can_drive
  test('formats-commands', driver_python, args: [files('commands.py'), driver_arguments],
       env: driver_environment, depends: installed_targets, protocol: 'tap', timeout: 600)
endif
