# Unoptimised, so that stack arrays have exact bounds and setjmp may be called through a pointer.
libc_subjects = static_library('libc-subjects', 'subjects.c',
                               c_args: emulated_code_arguments + ['-O0', '-g'],
                               include_directories: private_include,
                               override_options: emulated_code_options)

unit_tests += {
  'name': 'libc',
  'sources': files('allocator.c', 'control.c', 'main.c', 'numbers.c', 'outside.c',
                   'printing.c', 'real_calls.c', 'strings.c', 'trial.c'),
  'dependencies': [declare_dependency(link_with: libc_subjects), dependency('threads'),
                   cc.find_library('m')],
  # Trials find the subjects that they allow by name.
  'link_args': '-rdynamic',
}
