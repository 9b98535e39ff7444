# The adapters go into the user's fuzzer, so they bring no sanitizer of their own.
plain_build = ['b_sanitize=none', 'b_coverage=false', 'b_lto=false']
seed_sources = files('agenda.c', 'seeds.c', 'tally.c')
assistant_sources = files('assistant.c', 'share.c')
seeds_dep = declare_dependency(sources: seed_sources, include_directories: '..')
install_headers('symexe/libfuzzer.h', subdir: 'symexe')

# An archive, since the mutator calls into the executable. libFuzzer's reference to the mutator is
# weak, and would not fetch it from there.
libfuzzer_adapter = static_library('symexe-libfuzzer', 'libfuzzer.c', 'default_mutator.c',
                                   'counters.c', assistant_sources, seed_sources,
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

afl_adapter = shared_module('symexe-afl', 'afl.c', assistant_sources, seed_sources,
                            dependencies: [symexe_dep, dependency('dl')],
                            gnu_symbol_visibility: 'hidden',
                            override_options: plain_build,
                            install_rpath: '$ORIGIN',
                            install: true)
installed_targets += [libfuzzer_adapter, afl_adapter]
