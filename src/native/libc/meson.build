library_sources += files(
  'allocator.c',
  'allowed_calls.c',
  'arithmetic.c',
  'call.c',
  'callbacks.c',
  'callers.c',
  'characters.c',
  'clocks.c',
  'compare.c',
  'copy.c',
  'floats.c',
  'foreign_call.c',
  'format.c',
  'integers.c',
  'jumps.c',
  'linked_in.c',
  'mathematics.c',
  'members.c',
  'models.c',
  'output.c',
  'overlap.c',
  'own_allocator.c',
  'printing.c',
  'process.c',
  'randomness.c',
  'refusals.c',
  'sanitizers.c',
  'scan.c',
  'search.c',
  'sequences.c',
  'signature.c',
  'streams.c',
  'termination.c',
  'thread_local.c',
  'tokens.c',
  'undefined_behaviour.c',
)

# For code that the engine executes: plain instructions and plain calls, whatever the project's flags.
emulated_code_options = ['b_sanitize=none', 'b_coverage=false', 'b_lto=false', 'b_pgo=off',
                         'b_ndebug=true', 'optimization=2']
emulated_code_arguments = cc.get_supported_arguments(
  '-fno-sanitize=all', '-fno-builtin', '-fno-tree-vectorize', '-fno-tree-slp-vectorize',
  '-fno-stack-protector', '-U_FORTIFY_SOURCE', target_baseline_arguments)

replacement_library = static_library('symexe-replacements',
                                     'replacements/once.c', 'replacements/sort.c',
                                     c_args: emulated_code_arguments,
                                     include_directories: include_directories('../..'),
                                     override_options: emulated_code_options,
                                     pic: true)
library_objects += replacement_library.extract_all_objects(recursive: false)
