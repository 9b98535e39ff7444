pcap_dep = dependency('libpcap', required: false)
if not pcap_dep.found()
  subdir_done()
endif

# libpcap's headers use BSD's type names.
bpf_base_dep = declare_dependency(dependencies: [symexe_dep, pcap_dep],
                                  compile_args: '-D_DEFAULT_SOURCE',
                                  include_directories: '..')
bpf_library = static_library('bpf', 'compare.c', 'everyday.c', 'filter.c', 'interpret.c',
                             'packet.c', 'paths.c', 'validate.c', dependencies: bpf_base_dep)
bpf_dep = declare_dependency(link_with: bpf_library, dependencies: bpf_base_dep)

bpf_check = executable('bpf-check', 'commands.c', 'main.c', dependencies: bpf_dep)
