z3_dep = dependency('z3')
library_dependencies += [z3_dep, dependency('threads')]
library_sources += files('budget.c', 'column.c', 'cone.c', 'constraints.c', 'problem.c', 'revert.c',
                         'slice.c', 'solver.c', 'view.c', 'watch.c', 'z3.c')
