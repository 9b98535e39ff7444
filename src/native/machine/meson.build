library_sources += files('address.c', 'allocation.c', 'binding.c', 'blocks.c', 'call_stack.c',
  'cases.c', 'control.c', 'counting.c', 'decide.c', 'engine.c', 'host_memory.c', 'infer.c',
  'leaks.c', 'load_store.c', 'locate.c', 'merge.c', 'nameless.c', 'premises.c', 'reconvergence.c',
  'registry.c', 'resolve.c', 'run.c', 'shadow.c', 'snapshot.c', 'space.c', 'survey.c',
  'variables.c')
