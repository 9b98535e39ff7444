# For other seeds: run.py build/tests/native/programs/test-program-verdicts FIRST COUNT
program_judge = executable('test-program-verdicts', 'verdicts.c', 'brute_force.c',
                           dependencies: [symexe_dep, cmocka_dep, cc.find_library('dl')],
                           include_directories: '../..')
test('random-programs', find_program('run.py'), args: [program_judge, '0', '12'], timeout: 600)
