library_dependencies += cc.find_library('m', required: false)

library_sources += files('build_id.c', 'cache_uri.c', 'chain.c', 'code_memory.c', 'codec.c', 'error.c',
                         'fault_kind.c', 'file.c', 'file_name.c', 'float_text.c', 'footprint.c', 'fork_guard.c',
                         'heap.c', 'map.c', 'names.c', 'option_number.c', 'option_syntax.c',
                         'option_table.c', 'option_value.c', 'options.c', 'process.c',
                         'runtime_library.c', 'signature_parser.c', 'text.c', 'types.c',
                         'vector.c')

# symexe-report links these too, as the shared library does not export them.
support_for_reports = files('error.c', 'file.c', 'file_name.c', 'heap.c', 'text.c', 'vector.c')
