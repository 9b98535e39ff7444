if driver_python.found()
  test('layers', driver_python, protocol: 'tap',
       args: [files('check_layers.py'), meson.project_source_root() / 'src'])
endif
