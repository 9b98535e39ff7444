scratch_dep = declare_dependency(sources: files('scratch.c'))

failing_malloc_dep = declare_dependency(
  sources: files('failing_malloc.c'),
  link_args: ['-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free',
              '-Wl,--wrap=open_memstream,--wrap=getdelim,--wrap=__getdelim,--wrap=getline',
              '-Wl,--wrap=dwarf_cfi_addrframe'])

# For the scripts built on driver.py, which use this build as a whole, from outside.
driver_python = find_program('python3', required: get_option('tests'))
can_drive = driver_python.found() and not meson.is_subproject() and not meson.is_cross_build()
has_cpp = add_languages('cpp', native: false, required: false)
driver_arguments = ['--source', meson.project_source_root(), '--build', meson.project_build_root(),
                    '--cc', ' '.join(cc.cmd_array()),
                    '--cxx', has_cpp ? ' '.join(meson.get_compiler('cpp').cmd_array()) : 'c++',
                    '--sanitize', get_option('b_sanitize')]
driver_environment = {'PYTHONPATH': meson.current_source_dir(),
                      'PYTHONDONTWRITEBYTECODE': '1'}
