unit_tests += {'name': 'engine-state',
               'sources': files('packed_sizes.c', 'test_engine_state.c')}
