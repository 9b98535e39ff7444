run_mutants = find_program('run.py')
test('mutants', run_mutants,
     args: [symexe_command, '--sample', '30', '--seconds', '0.5', '--builds', 'gcc-O2'],
     timeout: 600)
benchmark('mutants', run_mutants, args: [symexe_command, '--all-cores'], timeout: 3600)
