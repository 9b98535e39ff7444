# For other seeds: run.py build/tests/native/programs/test-program-verdicts 100-199
program_judge = executable('test-program-verdicts', 'verdicts.c', 'brute_force.c',
                           dependencies: [symexe_dep, cmocka_dep, cc.find_library('dl')],
                           include_directories: '../..')

# Beyond the first few, each seed has a stack layout that misleads: a literal in the slot of a smaller
# variable (116), and the end of one array taken as the start of the next (212 and 244).
test('random-programs', find_program('run.py'), args: [program_judge, '0-7', '116', '212', '244'],
     timeout: 600)
