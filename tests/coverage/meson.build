if have_native and find_program('gcov', required: false).found()
  foreach script : cjson_dep.found() ? ['measure', 'page'] : ['measure']
    test('coverage-' + script, find_program('python3'),
         args: ['-B', files(script + '.py'), symexe_command, files('subject.c')],
         depends: installed_targets, timeout: 300)
  endforeach
endif
