library_sources += files('debug.c', 'declarations.c', 'demangle.c',
                         'dynamic.c', 'elf_file.c', 'frame_rule.c',
                         'frames.c', 'function.c', 'globals.c', 'host_blocks.c',
                         'image.c', 'linkage.c', 'locals.c',
                         'location.c', 'mappings.c', 'members.c',
                         'module.c', 'outline.c', 'pages.c', 'red_zone.c', 'scopes.c',
                         'sanitizers.c', 'spans.c', 'symbols.c', 'unwind_table.c')
library_dependencies += dependency('libelf')
