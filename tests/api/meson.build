unit_tests += {'name': 'api-programs',
               'sources': files('test_programs.c', 'program.c', 'concrete.c', 'symbolic.c')}

foreach name : ['values', 'faults', 'memory', 'runs', 'manual', 'limits', 'bad_handles', 'exhaustion']
  unit_tests += {'name': 'api-' + name.replace('_', '-'),
                 'sources': files('test_' + name + '.c', 'fixture.c'),
                 'dependencies': [scratch_dep, failing_malloc_dep, dependency('threads')]}
endforeach
unit_tests += {'name': 'api-parts', 'sources': files('test_parts.c')}
