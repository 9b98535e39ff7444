subdir('cpp')

if not have_native
  subdir_done()
endif

# A library of its own, since libsymexe exports only sx_*. The engine executes it, so it is built
# plainly whatever the project's options.
harnesses_include = include_directories('harnesses')
harnesses_script = meson.current_source_dir() / 'harnesses' / 'harnesses.map'
harnesses_library = shared_library('symexe-harnesses', 'harnesses/klee.c', 'harnesses/svcomp.c',
                                   c_args: [keep_twins, '-DSX_NO_NDEBUG_WARNING'],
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
import('pkgconfig').generate(harnesses_library,
                             description: 'KLEE and SV-COMP harness calls on libsymexe',
                             subdirs: 'symexe',
                             requires: 'symexe')

subdir('fuzzers')
