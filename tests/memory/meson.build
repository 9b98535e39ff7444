foreach name : ['cost', 'pointer', 'simulation']
  unit_tests += {'name': 'memory-' + name, 'sources': files(name + '_test.c', 'world.c'),
                 'dependencies': failing_malloc_dep}
endforeach
