unit_tests += {'name': 'api-programs',
               'sources': files('test_programs.c', 'program.c', 'concrete.c', 'symbolic.c')}
