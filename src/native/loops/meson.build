library_sources += files('arrays.c', 'constraints.c', 'flow_graph.c', 'free_input.c', 'guesses.c', 'heads.c', 'invariants.c',
                         'loops.c', 'states.c', 'steering.c', 'template.c', 'termination.c')
