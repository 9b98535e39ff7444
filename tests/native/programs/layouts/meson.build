# For other seeds: run.py build/tests/native/programs/layouts/test-layout-verdicts 1000-2999
layout_judge = executable('test-layout-verdicts', 'test_verdicts.c',
                          dependencies: [symexe_dep, cmocka_dep, cc.find_library('dl')],
                          include_directories: '../../..')

# run.py finds these two beside the judge.
checked_runtime = static_library('checked-runtime',
                                 objects: checked_library.extract_all_objects(recursive: false))
configure_file(input: 'checked-flags.json.in', output: 'checked-flags.json',
               configuration: {'gcc': ' '.join(checked_flags['gcc']),
                               'clang': ' '.join(checked_flags['clang'])})

layout_builds = ['gcc-O0-checked', 'gcc-O2-checked', 'clang-O0-checked', 'clang-O2-checked',
                 'gcc-O0-g', 'gcc-O2-g', 'clang-O2-g', 'clang-O1-g0']
test('random-layouts', find_program('run.py'),
     args: [layout_judge, get_option('b_sanitize') == 'none' ? '0-15' : '0-3', '--builds',
            layout_builds],
     depends: checked_runtime, timeout: 600)

# These mislead in one build each, as no small case does so surely:
#   3859         two blocks end in the same instructions, and are merged
#   3791, 4496   a temporary has the slot of a scalar
#   3201         a literal has the slot of a variable that is declared later
#   6673         a register keeps a slot's address from one block to the next
#   6733         every input lands in the rounding after a block on the stack
foreach build, seeds : {'gcc-Os-checked': ['3859'], 'clang-Os-g': ['3791', '4496'],
                        'gcc-O0-g': ['3201'], 'gcc-O2-g': ['6673'], 'clang-O0-g': ['6733']}
  test('misleading-layouts-' + build, find_program('run.py'),
       args: [layout_judge, seeds, '--builds', build], depends: checked_runtime, timeout: 120)
endforeach

# With a canary, unoptimised gcc lets variables of any size share slots.
test('misleading-layouts-canary', find_program('run.py'),
     args: [layout_judge, '10004', '10006', '10104', '--builds', 'gcc-O0-g',
            '--flags=-fstack-protector-strong'],
     depends: checked_runtime, timeout: 120)
