library_sources += files('access.c', 'cells.c', 'demand.c', 'gather.c', 'hazard.c', 'layer.c',
                         'memory.c', 'merge.c', 'outline.c', 'page.c', 'split_offset.c', 'pointer.c', 'reach.c', 'read.c',
                         'select.c', 'trie.c')
