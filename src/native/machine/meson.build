library_sources += files('allocation.c', 'blocks.c', 'character_sets.c', 'control.c', 'counting.c',
                         'engine.c', 'extent.c', 'hot_code.c', 'leaks.c', 'load_store.c', 'merge.c', 'pause.c',
                         'quick_access.c',
                         'reconvergence.c', 'resolve.c', 'run.c', 'runs.c', 'survey.c', 'traced.c',
                         'watch.c', 'widened.c')
