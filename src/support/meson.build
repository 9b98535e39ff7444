library_sources += files('chain.c', 'error.c', 'fault_kind.c', 'heap.c', 'map.c', 'names.c', 'types.c', 'vector.c')
library_sources += files('cache_place.c', 'file.c', 'file_name.c', 'text.c')
library_sources += files('option_number.c', 'option_syntax.c', 'option_table.c', 'option_value.c',
                         'options.c')
