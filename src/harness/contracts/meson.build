library_sources += files('binding.c', 'body.c', 'clauses.c', 'invariant.c', 'notes.c', 'proof.c',
                         'proved.c', 'questions.c')
