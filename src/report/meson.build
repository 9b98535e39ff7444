library_sources += files('findings.c', 'folder.c', 'input.c', 'input_file.c', 'json.c', 'ktest.c',
                         'print.c')
library_sources += files('coverage.c', 'earlier_run.c', 'lcov.c', 'sites.c')
