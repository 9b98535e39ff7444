library_sources += files('error.c', 'fault_kind.c', 'heap.c', 'map.c', 'names.c', 'types.c', 'vector.c')
