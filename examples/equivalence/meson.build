# The verdict is about machine code, so these are built apart from the project's flags.
plain_code_options = ['b_sanitize=none', 'b_coverage=false', 'b_lto=false', 'b_pgo=off']
compared_routines = [static_library('routines', 'routines.c', c_args: '-fno-sanitize=all',
                                    override_options: plain_code_options + ['optimization=2'])]
foreach name, build : {'brighten_at_O0': ['0', '255'], 'brighten_at_O3': ['3', '255'],
                       'brighten_with_slip': ['3', '256']}
  compared_routines += static_library(
    name, 'brighten.c', c_args: ['-fno-sanitize=all', '-DNAME=' + name, '-DLIMIT=' + build[1]],
    override_options: plain_code_options + ['optimization=' + build[0]])
endforeach

equivalence_example = executable('equivalence', 'main.c', link_with: compared_routines,
                                 dependencies: symexe_dep)

# For the command, as docs/equivalence.md shows.
shared_module('fade', 'avx2.c', c_args: ['-fno-sanitize=all', '-mavx2'],
              override_options: plain_code_options + ['optimization=2'])
