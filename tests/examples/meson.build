test('example-inversion', inversion_example)

if pcap_dep.found()
  unit_tests += {'name': 'example-bpf', 'sources': files('test_bpf.c', 'random_filter.c'),
                 'dependencies': bpf_dep}
  test('example-bpf-commands', find_program('python3'), args: [files('bpf_commands.py'), bpf_check],
       timeout: 300)
endif

foreach name, size : {'cjson': '3', 'expat': '4'}
  if name in library_examples
    test('example-' + name, library_examples[name], args: [size, '10'], timeout: 300)
  endif
endforeach

test('example-tracer', tracer_example)

if have_native
  test('example-arithmetic', arithmetic_example, timeout: 300)
endif
