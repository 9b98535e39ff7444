term_helpers = static_library('term-helpers', 'float_operands.c', 'notation.c', 'random_terms.c',
                              'z3_oracle.c',
                              dependencies: [test_dep, z3_dep])
term_helpers_dep = declare_dependency(link_with: term_helpers, dependencies: z3_dep)

foreach name : ['floats', 'forms', 'random', 'rules', 'tabulate']
  unit_tests += {'name': 'expr-' + name, 'sources': files('test_@0@.c'.format(name)),
                 'dependencies': term_helpers_dep}
endforeach
unit_tests += {'name': 'expr-pool', 'sources': files('test_pool.c'),
               'dependencies': [term_helpers_dep, failing_malloc_dep]}

table_python = find_program('python3', required: false)
if table_python.found()
  z3_include = z3_dep.get_variable(pkgconfig: 'includedir', default_value: '.')
  test('expr-new-operator', table_python,
       args: [files('new_operator.py'), meson.project_source_root(), cc.cmd_array(),
              '-I' + z3_include], timeout: 120)
endif
