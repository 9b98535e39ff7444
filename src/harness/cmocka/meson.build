library_sources += files('assertions.c', 'binding.c', 'heap.c', 'mocks.c', 'records.c', 'rules.c')
