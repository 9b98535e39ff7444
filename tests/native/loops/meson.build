if can_drive
  test('loop-proofs', driver_python, args: [files('proofs.py'), driver_arguments],
       env: driver_environment, depends: [installed_targets, checked_runtime],
       protocol: 'tap', timeout: 600)
endif
