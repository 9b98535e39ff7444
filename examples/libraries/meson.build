library_examples = {}
foreach name, package : have_native ? {'cjson': 'libcjson', 'expat': 'expat'} : {}
  parser_dep = dependency(package, required: false)
  if parser_dep.found()
    library_examples += {name: executable('explore-' + name, 'main.c', 'trace.c', name + '.c',
                                          c_args: '-D_GNU_SOURCE',
                                          dependencies: [symexe_dep, parser_dep])}
  endif
endforeach
