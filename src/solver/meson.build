z3_dep = dependency('z3')
library_dependencies += z3_dep
