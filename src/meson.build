# Each folder adds to these, and depends only on the folders before it.
library_sources = []
library_objects = []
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

# Only src/ counts its lines: the engine executes the tests' code, and counters would change that.
counting_dep = declare_dependency()
if get_option('count_lines')
  assert(cc.get_id() == 'clang', 'count_lines needs clang')
  counting = '-fprofile-instr-generate=' + meson.project_build_root() / 'counts' / '%m.profraw'
  counting_dep = declare_dependency(compile_args: [counting, '-fcoverage-mapping'],
                                    link_args: counting)
  library_dependencies += declare_dependency(link_args: '-fprofile-instr-generate')
endif

# What the C++ that wraps CaDiCaL needs in order to live in a C library: objcopy cannot hide unique
# symbols, and a C host lacks both C++'s run-time library and the C++ part of UBSan's.
cxx_arguments = []
cxx_runtime = []
if '-DSYMEXE_HAVE_CADICAL' in library_arguments
  cxx_arguments = meson.get_compiler('cpp').get_supported_arguments(
    '-fno-gnu-unique', '-fno-sanitize=vptr', '-fno-sanitize=function')
  cxx_runtime = ['-lstdc++', '-lm']
endif

# gcc leaves a function that it folded into its twin out of the debug information, where the check
# of the ABI reads its type.
keep_twins = cc.get_supported_arguments('-fno-ipa-icf')

# Not installed: the tests reach the layers through it.
internal_library = static_library('symexe-internal', library_sources,
                                  objects: library_objects,
                                  c_args: library_arguments + keep_twins + cc.get_supported_arguments(
                                      '-fno-semantic-interposition'),
                                  cpp_args: library_arguments + cxx_arguments,
                                  include_directories: [public_include, private_include],
                                  dependencies: [library_dependencies, counting_dep],
                                  pic: true)
internal_dep = declare_dependency(link_with: internal_library,
                                  compile_args: library_arguments,
                                  include_directories: [public_include, private_include],
                                  dependencies: library_dependencies)

version_script = meson.current_source_dir() / 'symexe.map'
export_arguments = cc.get_supported_link_arguments('-Wl,--exclude-libs,libcadical.a')
if host_machine.system() not in ['darwin', 'windows']
  export_arguments += '-Wl,--version-script=' + version_script
endif
# At each start, the loader seeks libstdc++'s own names in every library that comes before it.
listed_first = cxx_runtime == [] ? [] : cc.find_library('stdc++', required: false)
shared_symexe = shared_library('symexe',
                               link_whole: internal_library,
                               dependencies: [listed_first, library_dependencies],
                               link_args: export_arguments,
                               link_depends: version_script,
                               version: meson.project_version(),
                               soversion: major_version,
                               install: true)

# An archive has no version script. So that names such as map_find cannot clash with a host's, the
# objects are merged into one whose other symbols are made local. C++'s section groups must be
# dissolved first, or the final link could discard a section that a local symbol still names.
linker = find_program('ld', required: false)
objcopy = find_program('objcopy', required: false)
merge_arguments = ['-r', '--force-group-allocation']
hides_static_symbols = (linker.found() and objcopy.found() and not meson.is_cross_build()
                        and not get_option('b_lto')
                        and run_command(linker, merge_arguments, '--version',
                                        check: false).returncode() == 0)
if hides_static_symbols
  merged_object = custom_target(input: internal_library, output: 'merged.o',
                                command: [linker, merge_arguments, '-o', '@OUTPUT@',
                                          '--whole-archive', '@INPUT@'])
  public_object = custom_target(input: merged_object, output: 'symexe.o',
                                command: [objcopy, '--wildcard', '--keep-global-symbol=sx_*',
                                          '@INPUT@', '@OUTPUT@'])
  static_symexe = static_library('symexe', public_object, pic: true, install: true)
else
  static_symexe = static_library('symexe', link_whole: internal_library, pic: true, install: true)
endif

# The test of the installation needs every installed target built.
installed_targets = [shared_symexe, static_symexe]

host_includes = [public_include, include_directories('../bindings/cpp')]
symexe_dep = declare_dependency(link_with: shared_symexe, include_directories: host_includes)
static_symexe_dep = declare_dependency(link_with: static_symexe, link_args: cxx_runtime,
                                       dependencies: library_dependencies,
                                       include_directories: host_includes)
wants_static = get_option('default_library') == 'static'
meson.override_dependency('symexe', wants_static ? static_symexe_dep : symexe_dep)

import('pkgconfig').generate(shared_symexe,
                             description: 'Symbolic execution as a C library',
                             libraries_private: library_dependencies + cxx_runtime)
