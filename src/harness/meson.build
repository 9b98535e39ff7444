library_sources += files('real_run.c', 'test.c')
if have_native
  library_sources += files('calls.c', 'child.c', 'context_engine.c', 'input_models.c',
                           'svcomp_models.c', 'whole_run.c')
  library_sources += files('flip.c', 'flip_edges.c')
  library_sources += files('cmocka_assertions.c', 'cmocka_binding.c', 'cmocka_heap.c',
                           'cmocka_mocks.c', 'cmocka_records.c', 'cmocka_rules.c', 'cmocka_site.c')
  subdir('equivalence')
else
  library_sources += files('no_engine.c')
endif
