# Only the usual size runs valgrind, which cannot take a sanitizer or clang's debug information.
study_size = get_option('b_sanitize') == 'none' and cc.get_id() == 'gcc' ? 'usual' : 'small'
foreach name, programs : study_programs
  check = [files('check_study.py'), study_folder, name]
  test('study-' + name, find_program('python3'), args: [check, study_size], depends: programs,
       timeout: 300)
  benchmark('study-' + name, find_program('python3'), args: [check, 'large'], depends: programs,
            timeout: 1200)
endforeach

if have_native
  unit_tests += {'name': 'best-first-turns', 'sources': files('test_turns.c')}
endif
