if not driver_python.found()
  subdir_done()
endif

docs_environment = {'PYTHONDONTWRITEBYTECODE': '1'}
foreach name : ['links', 'reference']
  test('docs-' + name, driver_python, args: files(name + '.py'), env: docs_environment,
       protocol: 'tap')
endforeach

# The pages' commands build hosts with no sanitizer, which a sanitized library would refuse.
if not can_drive or get_option('b_sanitize') != 'none'
  subdir_done()
endif

docs_arguments = ['--build', meson.project_build_root(), '--cc', ' '.join(cc.cmd_array())]
if has_cpp
  docs_arguments += ['--cxx', ' '.join(meson.get_compiler('cpp').cmd_array())]
endif
docs_arguments += '--features'
foreach feature : ['native', 'cadical', 'lmdb', 'redis']
  if '-DSYMEXE_HAVE_' + feature.to_upper() in library_arguments
    docs_arguments += feature
  endif
endforeach

test('docs-runner', driver_python, args: [files('runner_cases.py'), docs_arguments],
     env: docs_environment, protocol: 'tap', timeout: 300)

docs_examples = {'bpf': [get_variable('bpf_check', [])], 'libraries': [], 'case-studies': []}
foreach page, programs : {'libraries': library_examples, 'case-studies': study_programs}
  foreach name, program : programs
    docs_examples += {page: docs_examples[page] + [program]}
  endforeach
endforeach
list_pages = 'import glob, sys; print(*sorted(glob.glob("docs/*.md", root_dir=sys.argv[1])))'
pages = run_command(driver_python, '-c', list_pages, meson.project_source_root(), check: true)
foreach page : ['README.md'] + pages.stdout().split()
  name = import('fs').stem(page)
  if name == 'api' # its blocks are the headers' own text, as docs-reference checks
    continue
  endif
  test('docs-' + name, driver_python,
       args: [files('snippets.py'), meson.project_source_root() / page, docs_arguments],
       depends: [installed_targets, docs_examples.get(name, [])],
       env: docs_environment, protocol: 'tap', timeout: 600)
endforeach
