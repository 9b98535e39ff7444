# Each study gives the programs NAME, for the engine, and NAME-sanitized, which replays its faults.
# A re-created subject also gives NAME-corrected.
study_programs = {}
study_folder = meson.current_build_dir()
if not have_native
  subdir_done()
endif

studies = {
  'bsd-filter': {'sources': ['bsd_filter_harness.c', 'bsd_filter.c', 'classic_bpf.c']},
  'linux-filter': {'sources': ['linux_filter_harness.c', 'linux_filter.c', 'classic_bpf.c'],
                   'arguments': '-fwrapv'},
  'dhcp': {'sources': ['dhcp_harness.c', 'dhcp.c']},
  'driver': {'sources': ['driver_harness.c', 'driver.c']},
  'ext2': {'sources': ['ext2_harness.c', 'ext2.c']},
  'libpcap': {'sources': ['libpcap_harness.c', 'bsd_filter.c', 'classic_bpf.c'],
              'arguments': ['-D_DEFAULT_SOURCE', '-DCORRECTED'], 'library': 'libpcap'},
  'zlib': {'sources': 'zlib_harness.c', 'library': 'zlib'},
  'libext2fs': {'sources': 'libext2fs_harness.c', 'arguments': '-D_DEFAULT_SOURCE',
                'library': 'ext2fs'},
}

# With no debug information, the runner's lines do not count towards a study's coverage.
study_runner = static_library('study-runner', 'runner.c', dependencies: symexe_dep,
                              override_options: ['debug=false'])
study_sanitizer = '-fsanitize=address'
can_sanitize = cc.links('int main(void) { return 0; }', args: study_sanitizer, name: study_sanitizer)

foreach name, study : studies
  needs = [symexe_dep]
  variants = {name: []}
  if 'library' in study
    needs += dependency(study['library'], required: false)
  else
    variants += {name + '-corrected': ['-DCORRECTED']}
  endif
  if not needs[-1].found()
    continue
  endif
  if can_sanitize
    variants += {name + '-sanitized': [study_sanitizer]}
  endif
  programs = []
  foreach variant, arguments : variants
    # Whatever the project's flags are, the engine gets code with debug information and assertions.
    # At -O2, a compiler would drop the faulty accesses whose results are not used.
    subject = static_library(variant, study['sources'], dependencies: needs,
                             c_args: [arguments, study.get('arguments', [])],
                             override_options: ['b_sanitize=none', 'b_coverage=false', 'b_lto=false',
                                                'b_ndebug=false', 'debug=true', 'optimization=0'])
    programs += executable(variant, link_whole: [study_runner, subject], dependencies: needs,
                           link_args: study_sanitizer in arguments ? study_sanitizer : [])
  endforeach
  study_programs += {name: programs}
endforeach
