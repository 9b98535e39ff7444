library_sources += files('access.c', 'assumptions.c', 'call_stack.c', 'code.c', 'cycles.c', 'decide.c',
  'engine_state.c', 'host_memory.c', 'keywords.c', 'lifetimes.c', 'locate.c', 'registry.c', 'shadow.c',
  'snapshot.c', 'space.c', 'variables.c')
