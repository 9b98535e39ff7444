# Relative where both folders are inside the prefix, so that an installation can be moved.
prefix_from_command = get_option('prefix')
if not import('fs').is_absolute(get_option('bindir'))
  prefix_from_command = '$ORIGIN'
  foreach folder : get_option('bindir').split('/')
    prefix_from_command = prefix_from_command / (folder in ['', '.'] ? '.' : '..')
  endforeach
endif

flag_definitions = []
foreach compiler, flags : checked_flags
  flag_definitions += '-DCHECKED_FLAGS_OF_@0@="@1@"'.format(compiler.to_upper(), ' '.join(flags))
endforeach

command_dependencies = [harnesses_dep, dependency('dl'), dependency('threads'),
                        dependency('libelf'), counting_dep]
command_code = static_library('symexe-command-code', 'arguments.c', 'binding.c', 'command.c',
                              'complain.c', 'confinement.c', 'ending.c', 'entry.c', 'equiv.c',
                              'files.c', 'flags.c', 'flip.c', 'instrumented.c', 'lending.c',
                              'loaded.c', 'output.c', 'program.c', 'report.c', 'reproducer.c',
                              'shell.c', 'world.c',
                              c_args: flag_definitions,
                              include_directories: private_include,
                              dependencies: [command_dependencies, seeds_dep],
                              pic: true)

# By this soname, the engine and shards tell the command from the code under test.
command_soname = '-Wl,-soname,symexe-command'

# What the command preloads into a program: see program.h. It links Z3, which would otherwise be
# loaded too late to be kept from the program's own malloc(). It must also keep to its own
# __gmon_start__(), which a program that was built with -pg has too.
guest_script = meson.current_source_dir() / 'guest.map'
guest_library = shared_module('symexe-command', 'guest.c',
                              link_whole: command_code,
                              include_directories: private_include,
                              dependencies: [command_dependencies, z3_dep],
                              link_args: [command_soname, '-Wl,--no-as-needed', '-Wl,-z,initfirst',
                                          '-Wl,-Bsymbolic-functions',
                                          '-Wl,--version-script=' + guest_script],
                              link_depends: guest_script,
                              install_rpath: '$ORIGIN',
                              install: true)
installed_targets += guest_library

symexe_command = executable('symexe', 'main.c', 'coverage_hooks.c',
                            link_whole: command_code,
                            include_directories: private_include,
                            dependencies: command_dependencies,
                            link_args: ['-Wl,--export-dynamic-symbol=__asan_default_options',
                                        '-Wl,--export-dynamic-symbol=__san*cov_*',
                                        '-Wl,--export-dynamic-symbol=__gmon_start__',
                                        command_soname],
                            install_rpath: prefix_from_command / get_option('libdir'),
                            install: true)
installed_targets += symexe_command
meson.override_find_program('symexe', symexe_command)
install_man(meson.project_source_root() / 'docs' / 'symexe.1')

cjson_dep = dependency('libcjson', required: false, include_type: 'system')
if not cjson_dep.found()
  message('symexe report needs cJSON, and is left out')
  subdir_done()
endif

report_sources = []
foreach name : ['faults', 'figures', 'listings', 'main', 'markup', 'page', 'sarif', 'saved_report',
                'sources', 'style']
  report_sources += files('page' / name + '.c')
endforeach
report_objects = [command_code.extract_objects('complain.c'),
                  internal_library.extract_objects(support_for_reports)]
report_program = executable('symexe-report', report_sources,
                            objects: report_objects,
                            include_directories: private_include,
                            dependencies: [symexe_dep, cjson_dep, counting_dep],
                            install_rpath: prefix_from_command / get_option('libdir'),
                            install: true)
installed_targets += report_program
