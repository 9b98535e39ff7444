subdir('cpp')

if not have_native
  subdir_done()
endif

# A library of its own, since libsymexe exports only sx_*. The engine executes it, so it is built
# plainly whatever the project's options.
harnesses_include = include_directories('harnesses')
harnesses_script = meson.current_source_dir() / 'harnesses' / 'harnesses.map'
harnesses_library = shared_library('symexe-harnesses', 'harnesses/cbmc.c', 'harnesses/klee.c',
                                   'harnesses/svcomp.c',
                                   c_args: [keep_twins, '-DSYMEXE_NO_NDEBUG_WARNING'],
                                   include_directories: harnesses_include,
                                   dependencies: symexe_dep,
                                   override_options: ['b_sanitize=none', 'b_coverage=false'],
                                   link_args: '-Wl,--version-script=' + harnesses_script,
                                   link_depends: harnesses_script,
                                   version: meson.project_version(),
                                   soversion: major_version,
                                   install_rpath: '$ORIGIN',
                                   install: true)
harnesses_dep = declare_dependency(link_with: harnesses_library, dependencies: symexe_dep,
                                   include_directories: harnesses_include)
installed_targets += harnesses_library
meson.override_dependency('symexe-harnesses', harnesses_dep)

# Inside include/symexe, so as not to overwrite KLEE's own header.
install_headers('harnesses/klee/klee.h', subdir: 'symexe/klee')
install_headers('harnesses/cprover.h', subdir: 'symexe')
import('pkgconfig').generate(harnesses_library,
                             description: 'KLEE, CBMC and SV-COMP harness calls on libsymexe',
                             subdirs: 'symexe',
                             requires: 'symexe')

# It lies beside the harnesses' library, which is where the command looks for it.
subdir('checked')
checked_library = shared_library('symexe-checked', checked_source,
                                 c_args: checked_arguments,
                                 link_args: '-Wl,-z,nodelete', # it never frees its list of units
                                 include_directories: private_include,
                                 override_options: ['b_sanitize=none', 'b_coverage=false'],
                                 version: meson.project_version(),
                                 soversion: major_version,
                                 install: true)
installed_targets += checked_library
foreach compiler, flags : checked_flags
  name = 'symexe-checked-' + compiler
  meson.override_dependency(name, declare_dependency(link_with: checked_library,
                                                     compile_args: flags))
  import('pkgconfig').generate(name: name, libraries: ['-L${libdir}', '-lsymexe-checked'],
                               description: 'A checked build for libsymexe, by ' + compiler,
                               unescaped_variables: {'flags': ' '.join(flags)},
                               extra_cflags: '${flags}') # or Meson drops each -mllvm but one
endforeach

subdir('fuzzers')
