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

# By its soname, shards tell the command from the code under test.
symexe_command = executable('symexe', 'arguments.c', 'entry.c', 'equiv.c', 'flip.c', 'main.c',
                            'complain.c', 'coverage_hooks.c', 'flags.c', 'output.c', 'report.c',
                            'binding.c', 'ending.c', 'lending.c', 'loaded.c',
                            c_args: flag_definitions,
                            include_directories: private_include,
                            dependencies: [harnesses_dep, seeds_dep, dependency('dl'),
                                           counting_dep],
                            link_args: ['-Wl,--export-dynamic-symbol=__asan_default_options',
                                        '-Wl,--export-dynamic-symbol=__san*cov_*',
                                        '-Wl,--export-dynamic-symbol=__gmon_start__',
                                        '-Wl,-soname,symexe-command'],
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
report_objects = [symexe_command.extract_objects('complain.c'),
                  internal_library.extract_objects(support_for_reports)]
report_program = executable('symexe-report', report_sources,
                            objects: report_objects,
                            include_directories: private_include,
                            dependencies: [symexe_dep, cjson_dep, counting_dep],
                            install_rpath: prefix_from_command / get_option('libdir'),
                            install: true)
installed_targets += report_program
