# For other seeds: run.py build/tests/native/programs/loops/test-loop-verdicts 2000-2999
loop_judge = executable('test-loop-verdicts', 'test_verdicts.c', 'brute_force.c',
                        dependencies: [symexe_dep, cmocka_dep, cc.find_library('dl')],
                        include_directories: '../../..')
run_loops = find_program('run.py')

test('random-loops', run_loops,
     args: [loop_judge, get_option('b_sanitize') == 'none' ? '0-23' : '0-5', '--batch', '6'],
     depends: checked_runtime, timeout: 600)
benchmark('random-loops', run_loops, args: [loop_judge, '0-1999', '--all-cores'],
          depends: checked_runtime, timeout: 3600)
