# Each folder adds to these, and depends only on the folders before it.
library_sources = []
library_dependencies = []
library_arguments = ['-DSYMEXE_VERSION="@0@"'.format(meson.project_version())]

subdir('support')
subdir('expr')
subdir('solver')
subdir('report')
subdir('memory')
subdir('path')
subdir('explore')
subdir('api')
subdir('native')
subdir('harness')

private_include = include_directories('.')

# Not installed: the tests reach the layers through it.
internal_library = static_library('symexe-internal', library_sources,
                                  c_args: library_arguments + cc.get_supported_arguments(
                                      '-fno-semantic-interposition'),
                                  include_directories: [public_include, private_include],
                                  dependencies: library_dependencies,
                                  pic: true)
internal_dep = declare_dependency(link_with: internal_library,
                                  compile_args: library_arguments,
                                  include_directories: [public_include, private_include],
                                  dependencies: library_dependencies)
symexe_dep = internal_dep
