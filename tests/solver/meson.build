solver_rig_dep = declare_dependency(
  link_with: static_library('solver-rig', 'rig.c', 'random_terms.c', 'streams.c',
                            dependencies: test_dep))

unit_tests += [
  {'name': 'solver-agreement', 'sources': files('test_agreement.c'),
   'dependencies': solver_rig_dep},
  {'name': 'solver-few-inputs', 'sources': files('test_few_inputs.c'),
   'dependencies': solver_rig_dep},
  {'name': 'solver-limits', 'sources': files('test_limits.c'),
   'dependencies': [solver_rig_dep, failing_malloc_dep]},
]
if have_cadical
  unit_tests += {'name': 'solver-blast', 'sources': files('test_blast.c'),
                 'dependencies': solver_rig_dep}
endif

benchmark('solver-streams',
          executable('bench-solver', 'bench_streams.c', dependencies: [test_dep, solver_rig_dep]))
