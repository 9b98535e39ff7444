library_sources += files('access.c', 'check.c', 'checkpoint.c', 'collect.c', 'costs.c', 'decide.c',
                         'inputs.c', 'merge.c', 'overread.c',
                         'path.c', 'question.c', 'subspace.c', 'seed.c',
                         'test_case.c', 'trace.c', 'trail.c', 'witness.c')
