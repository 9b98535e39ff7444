if have_native and can_drive
  test('exceptions', driver_python, args: [files('programs.py'), driver_arguments],
       env: driver_environment, depends: installed_targets, protocol: 'tap', timeout: 600)
endif
