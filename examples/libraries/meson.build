library_examples = {}
# Newer expat deprecates two calls whose successors older ones lack.
library_example_arguments = ['-D_GNU_SOURCE', '-Wno-deprecated-declarations']
foreach name, package : have_native ? {'cjson': 'libcjson', 'expat': 'expat'} : {}
  parser_dep = dependency(package, required: false)
  if parser_dep.found()
    library_examples += {name: executable('explore-' + name, 'main.c', 'trace.c', name + '.c',
                                          c_args: library_example_arguments,
                                          dependencies: [symexe_dep, parser_dep])}
  endif
endforeach
