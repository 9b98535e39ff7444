library_sources += files('binding.c', 'body.c', 'clauses.c', 'notes.c', 'proof.c', 'proved.c',
                         'questions.c')
