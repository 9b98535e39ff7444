scale = executable('bench-scale', 'scale.c', dependencies: [symexe_dep, dependency('threads')])
foreach trial : ['many-paths', 'distinct-terms', 'deep-term']
  benchmark(trial, scale, args: trial, timeout: 300)
endforeach

if pcap_dep.found()
  benchmark('speedup', executable('bench-speedup', 'speedup.c', 'workloads.c',
                                  dependencies: [bpf_dep, cc.find_library('m', required: false)]),
            timeout: 600)
endif
