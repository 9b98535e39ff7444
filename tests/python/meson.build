# The interpreter has no sanitizer's run time, so it cannot load a sanitized library. What the
# package calls is sanitized in the tests of the C API.
if not can_drive or get_option('b_sanitize') != 'none'
  subdir_done()
endif

# The first on PATH may be a private one, which lacks the system's packages.
foreach candidate : [driver_python, find_program('/usr/bin/python3', required: false)]
  if candidate.found() and run_command(candidate, '-c', 'import cffi, pytest, tomllib',
                                       check: false).returncode() == 0
    test('python', candidate, args: files('tap.py'), depends: shared_symexe,
         env: {'SYMEXE_LIBRARY': shared_symexe.full_path(), 'CC': ' '.join(cc.cmd_array()),
               'PYTHONDONTWRITEBYTECODE': '1'},
         protocol: 'tap', timeout: 600)
    subdir_done()
  endif
endforeach

no_python = 'The Python package is tested only with Python 3.11 or later, cffi and pytest'
assert(not get_option('tests').enabled(), no_python)
message(no_python)
