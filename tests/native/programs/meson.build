# For other seeds: run.py build/tests/native/programs/test-program-verdicts 100-199
program_judge = executable('test-program-verdicts', 'test_verdicts.c', 'brute_force.c',
                           dependencies: [symexe_dep, cmocka_dep, cc.find_library('dl')],
                           include_directories: '../..')

# Beyond the first few, each seed misleads: a literal in the slot of a smaller variable (116 and
# 8205), the end of one array taken as the start of the next (212, 244 and 6337), and a read that
# gcc widens (5146). The verdicts are the same under a sanitizer, so there a few seeds do.
misleading_seeds = ['116', '212', '244', '5146', '6337', '8205']
program_seeds = get_option('b_sanitize') == 'none' ? ['0-7', misleading_seeds] : ['0-3']
test('random-programs', find_program('run.py'), args: [program_judge, program_seeds], timeout: 600)

subdir('layouts')
subdir('loops')
subdir('mutants')
