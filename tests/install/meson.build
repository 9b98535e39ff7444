if not can_drive or not has_cpp
  subdir_done()
endif

install_environment = driver_environment + {
  'PYTHONPATH': driver_environment['PYTHONPATH'] + ':' + meson.project_source_root() / 'tests/abi',
  'LIBDIR': get_option('prefix') / get_option('libdir'),
  'HIDES_STATIC_SYMBOLS': hides_static_symbols.to_string(),
}
test('install', driver_python, args: [files('check_installation.py'), driver_arguments],
     env: install_environment, depends: installed_targets, protocol: 'tap', timeout: 300)

# A checked build cannot be combined with a sanitizer, which the command would bring along.
if have_native and get_option('b_sanitize') == 'none'
  test('checked-builds', driver_python, args: [files('checked_builds.py'), driver_arguments],
       env: install_environment, depends: installed_targets, protocol: 'tap', timeout: 300)
endif

# It makes two builds of its own, so it runs only on request: meson test --suite distribution
add_test_setup('usual', exclude_suites: 'distribution', is_default: true)
if have_native and get_option('b_sanitize') == 'none'
  test('distribution', driver_python, args: [files('check_distribution.py'), driver_arguments],
       env: driver_environment, suite: 'distribution', protocol: 'tap', timeout: 1800)
endif
