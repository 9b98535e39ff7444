library_sources += files('real_run.c', 'test.c')
if have_native
  library_sources += files('calls.c', 'child.c', 'context_engine.c', 'flip.c', 'flip_edges.c',
                           'input_models.c', 'svcomp_models.c', 'whole_run.c')
  subdir('cmocka')
  subdir('equivalence')
else
  library_sources += files('no_engine.c')
endif
