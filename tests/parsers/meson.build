target_sources = files('targets.c', 'build_id.c', 'cache_entry.c', 'ktest.c', 'ledger.c',
                       'options.c', 'shard.c')
target_dependencies = [test_dep, sharing_dep]
target_arguments = []

# The library's parsers, which the fuzzer compiles again with its instrumentation.
parser_names = ['support/build_id', 'support/cache_uri', 'support/codec', 'support/option_number',
                'support/option_syntax', 'support/option_table', 'support/option_value',
                'support/options', 'support/text', 'report/ktest', 'explore/share/join',
                'explore/share/ledger', 'explore/share/outcome', 'explore/share/shard',
                'solver/shared/entry']
command_names = []
if have_native
  target_sources += files('arguments.c', 'complaints.c', 'signatures.c')
  target_arguments += '-DHAVE_NATIVE'
  parser_names += ['harness/equivalence/prototype', 'native/libc/signature']
  command_names += 'cli/arguments'
  if cjson_dep.found()
    target_sources += files('report.c')
    target_dependencies += cjson_dep
    target_arguments += '-DHAVE_REPORTS'
    foreach name : ['faults', 'figures', 'listings', 'markup', 'page', 'sarif', 'saved_report',
                    'sources', 'style']
      command_names += 'cli/page' / name
    endforeach
  endif
endif

parser_sources = []
foreach name : parser_names
  parser_sources += files('../../src' / name + '.c')
endforeach
foreach name : command_names
  target_sources += files('../../src' / name + '.c')
endforeach

if not can_drive
  subdir_done()
endif

confined = '-Wl,--wrap=file_read'
test('parsers-replay', driver_python,
     args: [files('run.py'),
            executable('replay-parsers', 'replay.c', target_sources, c_args: target_arguments,
                       dependencies: target_dependencies, link_args: confined)],
     protocol: 'tap', timeout: 300)

if cc.get_id() == 'clang' and get_option('b_sanitize').contains('address')
  fuzzer_source = 'int LLVMFuzzerTestOneInput(const char *data, long size) { return 0; }'
  if cc.links(fuzzer_source, args: '-fsanitize=fuzzer', name: 'libFuzzer')
    test('parsers-fuzz', driver_python,
         args: [files('run.py'), '--fuzz',
                executable('fuzz-parsers', target_sources, parser_sources,
                           c_args: [target_arguments, '-fsanitize=fuzzer-no-link'],
                           dependencies: target_dependencies,
                           link_args: [confined, '-fsanitize=fuzzer'])],
         suite: 'fuzz', protocol: 'tap', timeout: 600)
  endif
endif
