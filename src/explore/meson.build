library_sources += files('accounts.c', 'confirm.c', 'context.c', 'handles.c', 'paths.c', 'queue.c',
                         'run.c', 'scopes.c')
