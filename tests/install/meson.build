# Installing covers the whole build, which for a subproject would be its parent's.
if meson.is_subproject() or meson.is_cross_build()
  subdir_done()
endif
python = find_program('python3', required: get_option('tests'))
if not python.found() or not add_languages('cpp', native: false, required: get_option('tests'))
  subdir_done()
endif

test('install', python,
     args: [files('check_installation.py'),
            '--build', meson.project_build_root(),
            '--libdir', get_option('prefix') / get_option('libdir'),
            '--includedir', get_option('prefix') / get_option('includedir'),
            '--cc', ' '.join(cc.cmd_array()),
            '--cxx', ' '.join(meson.get_compiler('cpp').cmd_array()),
            '--sanitize', get_option('b_sanitize'),
            hides_static_symbols ? ['--hides-static-symbols'] : []],
     depends: installed_targets, protocol: 'tap', timeout: 300)
