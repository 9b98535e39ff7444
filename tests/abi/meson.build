if not can_drive
  subdir_done()
endif

built_libraries = [shared_symexe, static_symexe]
if have_native
  built_libraries += [harnesses_library, afl_adapter, libfuzzer_adapter]
endif
library_names = []
foreach library : built_libraries
  library_names += import('fs').name(library.full_path()).replace('.' + meson.project_version(), '')
endforeach
test('abi-exports', driver_python, args: [files('check_exports.py'), driver_arguments],
     env: driver_environment + {'BUILT_LIBRARIES': ' '.join(library_names),
                                'HIDES_STATIC_SYMBOLS': hides_static_symbols.to_string()},
     depends: built_libraries, protocol: 'tap', timeout: 300)

if not have_native
  subdir_done()
endif
list_names = executable('list-names', 'list_names.c', dependencies: internal_dep)

# The baseline is of gcc's debug information: other compilers spell the same types differently.
if (cc.get_id() != 'gcc' or not get_option('debug') or get_option('b_sanitize') != 'none'
    or get_option('b_lto') or not find_program('abidw', required: false).found())
  subdir_done()
endif
compared = [built_libraries, symexe_command, list_names]
foreach name : ['baseline', 'detection']
  test('abi-' + name, driver_python, args: [files('check_' + name + '.py'), driver_arguments],
       env: driver_environment, depends: compared, protocol: 'tap', timeout: 300)
endforeach
run_target('abi-baseline', depends: compared,
           command: [driver_python, '-B', files('refresh.py'), meson.project_build_root(),
                     meson.project_version()])
