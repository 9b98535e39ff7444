library_sources += files('real_contracts.c', 'real_run.c', 'real_world.c', 'test.c')
if have_native
  library_sources += files('calls.c', 'changes.c', 'child.c', 'context_engine.c',
                           'input_models.c', 'svcomp_models.c', 'whole_run.c')
  library_sources += files('cbmc_models.c', 'klee_models.c', 'world_models.c')
  barrier_library = static_library('symexe-barrier', 'exception_barrier.c', c_args: '-fexceptions',
                                   include_directories: include_directories('..'), pic: true)
  library_objects += barrier_library.extract_all_objects(recursive: false)
  subdir('cmocka')
  subdir('contracts')
  subdir('equivalence')
  subdir('flip')
  subdir('frameworks')
else
  library_sources += files('no_engine.c')
endif
