# The adapters go into the user's fuzzer, so they bring no sanitizer of their own.
plain_build = ['b_sanitize=none', 'b_coverage=false', 'b_lto=false']
seeds_dep = declare_dependency(sources: files('seeds.c'), include_directories: '..')

# An archive, since the mutator calls into the executable. libFuzzer's reference to the mutator is
# weak, and would not fetch it from there.
libfuzzer_adapter = static_library('symexe-libfuzzer', 'libfuzzer.c', 'assistant.c', 'seeds.c',
                                   include_directories: public_include,
                                   gnu_symbol_visibility: 'hidden',
                                   override_options: plain_build,
                                   pic: true,
                                   install: true)
libfuzzer_arguments = ['-Wl,-u,LLVMFuzzerCustomMutator']
import('pkgconfig').generate(name: 'symexe-libfuzzer',
                             description: 'Adds solving to a libFuzzer harness',
                             libraries: [libfuzzer_arguments, libfuzzer_adapter],
                             requires: 'symexe')

afl_adapter = shared_module('symexe-afl', 'afl.c', 'assistant.c', 'seeds.c',
                            dependencies: [symexe_dep, dependency('dl')],
                            gnu_symbol_visibility: 'hidden',
                            override_options: plain_build,
                            install_rpath: '$ORIGIN',
                            install: true)
installed_targets += [libfuzzer_adapter, afl_adapter]
