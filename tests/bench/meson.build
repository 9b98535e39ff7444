scale = executable('bench-scale', 'scale.c', dependencies: [symexe_dep, dependency('threads')])
foreach trial : ['many-paths', 'distinct-terms', 'deep-term']
  benchmark(trial, scale, args: trial, timeout: 300)
endforeach

benchmark('jobs', executable('bench-jobs', 'jobs.c', dependencies: symexe_dep), timeout: 600)

benchmark('limits', executable('bench-limits', 'limits.c', dependencies: [test_dep, endless_dep]),
          timeout: 300)

benchmark('solver-streams',
          executable('bench-solver', 'solver.c', dependencies: [test_dep, solver_rig_dep]))

exhaustion_loops = static_library('exhaustion_loops', 'exhaustion_loops.c',
                                  c_args: cc.get_supported_arguments('-march=native'),
                                  override_options: ['optimization=3'])
benchmark('exhaustion', executable('bench-exhaustion', 'exhaustion.c', link_with: exhaustion_loops,
                                   dependencies: [test_dep, solver_rig_dep]),
          timeout: 600)

if pcap_dep.found()
  benchmark('speedup', executable('bench-speedup', 'speedup.c', 'workloads.c',
                                  dependencies: [bpf_dep, cc.find_library('m', required: false)]),
            timeout: 600)
endif

if have_native
  benchmark('programs', find_program('programs/measure.py'), args: symexe_command, timeout: 300)
  benchmark('proofs', find_program('programs/proofs.py'), args: symexe_command,
            env: {'PYTHONDONTWRITEBYTECODE': '1'}, timeout: 1200)
  if find_program('time', required: false).found()
    benchmark('growth', find_program('programs/growth.py'), args: symexe_command,
              env: {'PYTHONDONTWRITEBYTECODE': '1'}, timeout: 1800)
    benchmark('sizes', find_program('programs/sizes.py'), args: symexe_command,
              env: {'PYTHONDONTWRITEBYTECODE': '1'}, timeout: 600)
  endif

  native_loops = []
  foreach name, level : {'unoptimized_loops': '0', 'optimized_loops': '2'}
    native_loops += static_library(name, 'native_loops.c', c_args: '-DLOOPS=' + name,
                                   override_options: ['optimization=' + level])
  endforeach
  zlib_dep = dependency('zlib', required: false)
  benchmark('native-speed',
            executable('bench-native-speed', 'native_speed.c', link_with: native_loops,
                       c_args: zlib_dep.found() ? ['-DHAVE_ZLIB'] : [],
                       dependencies: [symexe_dep, zlib_dep]),
            timeout: 300)

  replayed_libraries = []
  replayed_arguments = []
  foreach name, library : {'ZLIB': zlib_dep,
                           'BZ2': cc.find_library('bz2', has_headers: 'bzlib.h', required: false),
                           'EXPAT': dependency('expat', required: false),
                           'CJSON': dependency('libcjson', required: false),
                           'PCAP': pcap_dep}
    if library.found()
      replayed_libraries += library
      replayed_arguments += '-DHAVE_' + name
    endif
  endforeach
  if replayed_libraries.length() > 0
    memcheck = find_program('valgrind', required: false)
    benchmark('replay',
              executable('bench-replay', 'replay.c', 'replay_targets.c', c_args: replayed_arguments,
                         dependencies: [symexe_dep, replayed_libraries,
                                        cc.find_library('m', required: false)]),
              args: memcheck.found() ? [memcheck.full_path()] : [], timeout: 300)
  endif
endif

subdir('fuzzers')

if lmdb_dep.found() or own_redis_dep.found()
  benchmark('shared-cache',
            executable('bench-shared-cache', 'shared_cache.c',
                       dependencies: [test_dep, scratch_dep, own_redis_dep]),
            timeout: 600)
endif
