# The package finds the other folders from its own, so that an installation can be moved.
cmake_folder = get_option('libdir') / 'cmake' / 'symexe'
cmake_values = {
  'version': meson.project_version(),
  'major_version': major_version,
  'pointer_size': cc.sizeof('void *'),
  'libdir': get_option('prefix') / get_option('libdir'),
  'includedir': get_option('prefix') / get_option('includedir'),
  'bindir': get_option('prefix') / get_option('bindir'),
  'have_native': have_native ? 'TRUE' : 'FALSE',
}
foreach compiler : ['gcc', 'clang']
  cmake_values += {compiler + '_flags': have_native ? ' '.join(checked_flags[compiler]) : ''}
endforeach
foreach name : ['symexe-config.cmake', 'symexe-config-version.cmake']
  configure_file(input: name + '.in', output: name, configuration: cmake_values,
                 install_dir: cmake_folder, install_tag: 'devel')
endforeach
