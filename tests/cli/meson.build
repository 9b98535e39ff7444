if have_native and can_drive
  test('cli-command', driver_python, args: [files('command.py'), driver_arguments],
       env: driver_environment, depends: installed_targets, protocol: 'tap', timeout: 600)
  test('cli-programs', driver_python, args: [files('programs.py'), driver_arguments],
       env: driver_environment, depends: symexe_command, protocol: 'tap', timeout: 600)
endif

# command.py builds the fixtures itself. This one is also listed so that tools find its flags.
if have_native
  static_library('klee-fixture', 'fixtures/klee.c', include_directories: harnesses_include,
                 build_by_default: false)
endif
