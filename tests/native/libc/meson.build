# Unoptimised, so that stack arrays have exact bounds and setjmp may be called through a pointer.
libc_subjects = static_library('libc-subjects', 'subjects.c',
                               c_args: emulated_code_arguments + ['-O0', '-g'],
                               include_directories: private_include,
                               override_options: emulated_code_options)

unit_tests += {
  'name': 'libc',
  'sources': files('main.c', 'test_allocator.c', 'test_control.c', 'test_numbers.c',
                   'test_outside.c', 'test_printing.c', 'test_foreign_calls.c', 'test_strings.c',
                   'trial.c'),
  'dependencies': [declare_dependency(link_with: libc_subjects), dependency('threads'),
                   cc.find_library('m')],
  # Trials find the subjects that they allow by name.
  'link_args': '-rdynamic',
}
