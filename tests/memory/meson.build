foreach name : ['cost', 'pile', 'pointer', 'simulation']
  unit_tests += {'name': 'memory-' + name, 'sources': files('test_' + name + '.c', 'world.c'),
                 'dependencies': failing_malloc_dep}
endforeach
