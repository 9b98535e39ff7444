arithmetic_claims = static_library('arithmetic_claims', 'calendar.c', 'half.c', 'montgomery.c',
                                   c_args: '-fno-sanitize=all', include_directories: public_include,
                                   override_options: plain_code_options + ['optimization=2'])
arithmetic_example = executable('arithmetic', 'main.c', link_with: arithmetic_claims,
                                dependencies: [symexe_dep, cc.find_library('m')])
