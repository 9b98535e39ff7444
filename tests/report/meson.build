foreach name : ['inputs', 'findings', 'print', 'folder']
  unit_tests += {'name': 'report-' + name, 'sources': files('test_' + name + '.c'),
                 'dependencies': [scratch_dep, failing_malloc_dep]}
endforeach

python = find_program('python3', required: get_option('tests'))
if python.found()
  json_sample = executable('json-sample', 'json_sample.c', dependencies: internal_dep)
  test('report-json', python, args: [files('check_json.py'), json_sample])
endif
