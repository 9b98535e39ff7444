library_sources += files('corpus.c', 'coverage.c', 'earlier_run.c', 'findings.c', 'folder.c',
                         'input.c', 'input_file.c', 'json.c', 'ktest.c', 'lcov.c', 'obligations.c',
                         'print.c', 'profile.c', 'sites.c')
