# Relative where both folders are inside the prefix, so that an installation can be moved.
prefix_from_command = get_option('prefix')
if not import('fs').is_absolute(get_option('bindir'))
  prefix_from_command = '$ORIGIN'
  foreach folder : get_option('bindir').split('/')
    prefix_from_command = prefix_from_command / (folder in ['', '.'] ? '.' : '..')
  endforeach
endif

symexe_command = executable('symexe', 'arguments.c', 'entry.c', 'equiv.c', 'flip.c', 'main.c',
                            'output.c',
                            include_directories: private_include,
                            dependencies: [harnesses_dep, seeds_dep, dependency('dl')],
                            link_args: '-Wl,--export-dynamic-symbol=__asan_default_options',
                            install_rpath: prefix_from_command / get_option('libdir'),
                            install: true)
installed_targets += symexe_command
install_man(meson.project_source_root() / 'docs' / 'symexe.1')
