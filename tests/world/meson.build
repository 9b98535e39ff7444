if have_native and can_drive
  foreach name : ['files', 'programs']
    test('world-' + name, driver_python, args: [files(name + '.py'), driver_arguments],
         env: driver_environment, depends: installed_targets, protocol: 'tap', timeout: 600)
  endforeach
endif
