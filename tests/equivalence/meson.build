compared_subjects = static_library('compared-subjects', 'subjects.c',
                                   c_args: emulated_code_arguments,
                                   override_options: emulated_code_options)

unit_tests += {'name': 'equivalence',
               'sources': files('entries.c', 'errors.c', 'inverses.c', 'isolation.c', 'main.c',
                                'random_pairs.c', 'signatures.c', 'trial.c'),
               'dependencies': [declare_dependency(link_with: compared_subjects), scratch_dep,
                                failing_malloc_dep]}

test('equivalence-command', find_program('python3'),
     args: [files('command.py'), symexe_command], timeout: 300)
test('example-equivalence', equivalence_example, timeout: 300)
