api_fixture_dep = declare_dependency(sources: files('../api/fixture.c'),
                                     dependencies: [failing_malloc_dep, dependency('threads')])

unit_tests += [
  {'name': 'misuse-reentry', 'sources': files('reentry.c'), 'dependencies': api_fixture_dep},
]
