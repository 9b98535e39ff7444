solver_rig_dep = declare_dependency(
  link_with: static_library('solver-rig', 'rig.c', 'random_arithmetic.c', 'random_conditions.c',
                            'streams.c',
                            dependencies: test_dep))

unit_tests += [
  {'name': 'solver-agreement', 'sources': files('test_agreement.c'),
   'dependencies': solver_rig_dep},
  {'name': 'solver-back-ends', 'sources': files('test_back_ends.c'),
   'dependencies': [solver_rig_dep, failing_malloc_dep]},
  {'name': 'solver-floats', 'sources': files('test_floats.c'),
   'dependencies': [solver_rig_dep, term_helpers_dep, failing_malloc_dep]},
  {'name': 'solver-vector-loop', 'sources': files('test_vector_loop.c')},
  {'name': 'solver-words', 'sources': files('test_words.c'), 'dependencies': solver_rig_dep},
  {'name': 'solver-cases', 'sources': files('test_cases.c'), 'dependencies': solver_rig_dep},
  {'name': 'solver-linear', 'sources': files('test_linear.c'), 'dependencies': solver_rig_dep},
  {'name': 'solver-few-inputs', 'sources': files('test_few_inputs.c'),
   'dependencies': solver_rig_dep},
  {'name': 'solver-limits', 'sources': files('test_limits.c'),
   'dependencies': [solver_rig_dep, failing_malloc_dep]},
]
if have_cadical
  unit_tests += {'name': 'solver-blast', 'sources': files('test_blast.c'),
                 'dependencies': solver_rig_dep}
  unit_tests += {'name': 'solver-diagrams', 'sources': files('test_diagrams.c'),
                 'dependencies': solver_rig_dep}
endif

sharing_dep = declare_dependency(
  link_with: static_library('solver-sharing', 'sharing.c', dependencies: test_dep),
  dependencies: solver_rig_dep)
unit_tests += {'name': 'solver-entries', 'sources': files('test_entries.c'),
               'dependencies': sharing_dep}
if lmdb_dep.found()
  unit_tests += {'name': 'solver-lmdb', 'sources': files('test_lmdb.c'),
                 'dependencies': [sharing_dep, scratch_dep, failing_malloc_dep]}
endif

redis_server = find_program('redis-server', required: false)
own_redis_dep = dependency('', required: false)
if hiredis_dep.found() and redis_server.found()
  own_redis_dep = declare_dependency(
    sources: files('own_redis.c'),
    compile_args: '-DREDIS_SERVER="@0@"'.format(redis_server.full_path()))
  unit_tests += {'name': 'solver-redis', 'sources': files('test_redis.c'),
                 'dependencies': [sharing_dep, scratch_dep, own_redis_dep]}
endif
