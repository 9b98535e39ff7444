unit_tests += {'name': 'share', 'sources': files('test_share.c'),
               'dependencies': [failing_malloc_dep, scratch_dep]}

if have_native and can_drive
  test('share-commands', driver_python, args: [files('commands.py'), driver_arguments],
       env: driver_environment, depends: installed_targets, protocol: 'tap', timeout: 600)
endif
