if is_variable('driver_arguments')
  test('cli-command', driver_python, args: [files('command.py'), driver_arguments],
       env: driver_environment, depends: installed_targets, protocol: 'tap', timeout: 600)
endif
