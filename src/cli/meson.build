# The command names no function of the harness library itself: it loads it for the user's code.
libraries_from_command = '$ORIGIN' / '..' / get_option('libdir')
symexe_command = executable('symexe', 'arguments.c', 'entry.c', 'flip.c', 'main.c', 'output.c',
                            include_directories: private_include,
                            dependencies: [harnesses_dep, seeds_dep, dependency('dl')],
                            override_options: ['b_asneeded=false'],
                            link_args: '-Wl,--no-as-needed',
                            install_rpath: libraries_from_command,
                            install: true)
installed_targets += symexe_command
