if not have_native
  subdir_done()
endif

if cc.has_header('jsmn.h')
  parser = static_library('bench-jsmn', 'targets/jsmn.c', c_args: emulated_code_arguments,
                          override_options: emulated_code_options)
  benchmark('many-seeds', executable('bench-many-seeds', 'many_seeds.c', link_with: parser,
                                     dependencies: symexe_dep),
            timeout: 600)
endif

benchmark('fuzzers', find_program('python3'), args: [files('compare.py'), fuzzer_arguments],
          env: {'PYTHONDONTWRITEBYTECODE': '1'}, depends: fuzzer_programs, timeout: 3600)
