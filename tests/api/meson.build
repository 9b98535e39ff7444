# The oracle runs each program 65,536 times, so it is optimised and unchecked in every build.
program_oracle = static_library('program-oracle', 'concrete.c', dependencies: test_dep,
                                c_args: cc.get_supported_arguments('-O2', '-fno-sanitize=all'))

unit_tests += [
  {'name': 'api-programs', 'sources': files('test_programs.c', 'program.c', 'symbolic.c'),
   'dependencies': declare_dependency(link_whole: program_oracle)},
  {'name': 'api-parts', 'sources': files('test_parts.c')},
]

foreach name : ['values', 'faults', 'memory', 'runs', 'callbacks', 'settings', 'manual', 'limits',
                'bad_handles', 'exhaustion', 'regression', 'collection', 'floats']
  unit_tests += {'name': 'api-' + name.replace('_', '-'),
                 'sources': files('test_' + name + '.c', 'fixture.c'),
                 'dependencies': [scratch_dep, failing_malloc_dep, dependency('threads')]}
endforeach
