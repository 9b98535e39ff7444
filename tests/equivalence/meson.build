compared_subjects = static_library('compared-subjects', 'subjects.c',
                                   c_args: emulated_code_arguments,
                                   override_options: emulated_code_options)

equivalence_tests = executable('test-equivalence', 'main.c', 'test_entries.c', 'test_errors.c',
                               'test_inverses.c', 'test_isolation.c', 'test_random_pairs.c',
                               'test_signatures.c', 'trial.c',
                               link_with: compared_subjects,
                               dependencies: [test_dep, scratch_dep, failing_malloc_dep])
foreach group : ['signatures', 'errors', 'isolation', 'inverses', 'entries', 'random']
  test('equivalence-' + group, equivalence_tests, args: group, protocol: 'tap',
       env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP'}, timeout: 300)
endforeach

test('equivalence-command', find_program('python3'),
     args: [files('command.py'), symexe_command], timeout: 300)
test('example-equivalence', equivalence_example, timeout: 300)
