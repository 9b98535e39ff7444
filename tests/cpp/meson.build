if not has_cpp
  subdir_done()
endif

# Unoptimised, since compiling these takes far longer than running them.
cpp_test_options = ['optimization=0', 'debug=false']
# scratch.c writes its listings with the library's private text writer.
internal_text_dep = declare_dependency(sources: files('../../src/support/text.c'))
cpp_tests = {'operators': [], 'programs': [], 'exceptions': [],
             'context': [scratch_dep, internal_text_dep]}
if have_native
  cpp_tests += {'native': declare_dependency(
    link_with: static_library('cpp-subjects', 'subjects.c',
                              c_args: emulated_code_arguments + ['-O0', '-g'],
                              include_directories: public_include,
                              override_options: emulated_code_options))}
endif

foreach name, extra : cpp_tests
  program = executable('test-cpp-' + name, 'test_' + name + '.cpp',
                       cpp_args: ['-Wpedantic', '-Wshadow', '-Wconversion'],
                       include_directories: include_directories('..', '../../src'),
                       dependencies: [symexe_dep, cmocka_dep, dependency('threads'), extra],
                       override_options: cpp_test_options)
  test('cpp-' + name, program, protocol: 'tap', env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP'}, timeout: 300)
endforeach

test('example-cpp', cpp_example)
