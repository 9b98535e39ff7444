library_sources += files('checksums.c', 'drafts.c', 'edges.c', 'faults.c', 'flip.c', 'goals.c',
                         'guesses.c', 'horizon.c', 'obstacles.c',
                         'rations.c', 'relax.c', 'support.c')
