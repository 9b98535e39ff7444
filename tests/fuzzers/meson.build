if not have_native
  subdir_done()
endif

# Unoptimised, so that each condition of the source is a branch.
flip_subjects = static_library('flip-subjects', 'subjects.c',
                               c_args: emulated_code_arguments + ['-O0', '-g'],
                               override_options: emulated_code_options)
keyword_loops = static_library('keyword-loops', 'keyword_loops.c',
                               c_args: emulated_code_arguments + ['-O2', '-g'],
                               override_options: emulated_code_options)
unit_tests += {'name': 'flip', 'sources': files('test_flip.c'),
               'dependencies': [declare_dependency(link_with: [flip_subjects, keyword_loops]),
                                failing_malloc_dep]}
unit_tests += {'name': 'flip-assistant',
               'sources': files('test_assistant.c') + assistant_sources,
               'dependencies': [declare_dependency(link_with: flip_subjects), seeds_dep]}

fuzzer_programs = [symexe_command, libfuzzer_adapter, afl_adapter]
fuzzer_arguments = ['--build', meson.project_build_root(), '--compiler', cc.get_id(),
                    '--sanitize', get_option('b_sanitize')]
test('fuzzers', find_program('python3'), args: [files('real_fuzzers.py'), fuzzer_arguments],
     env: {'PYTHONDONTWRITEBYTECODE': '1'}, depends: fuzzer_programs, protocol: 'tap', timeout: 600)

# The test compiles this itself, with and without instrumentation; here clang-tidy learns its flags.
executable('count-queries', 'targets/count_queries.c', '../bench/programs/checksum.c',
           c_args: '-Dtarget=LLVMFuzzerTestOneInput',
           dependencies: symexe_dep, build_by_default: false)
