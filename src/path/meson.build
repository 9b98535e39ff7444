library_sources += files('abstraction.c', 'access.c', 'check.c', 'checkpoint.c', 'collect.c',
                         'costs.c', 'decide.c', 'endless.c', 'few_values.c', 'inputs.c',
                         'invariant.c', 'merge.c', 'overread.c', 'path.c', 'question.c', 'seed.c',
                         'subspace.c', 'test_case.c', 'trace.c', 'trail.c', 'witness.c')
