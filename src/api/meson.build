library_sources += files('call.c', 'check.c', 'context.c', 'explore.c', 'expr.c', 'floating.c', 'manual.c',
                         'memory.c', 'path.c', 'pointer.c')
