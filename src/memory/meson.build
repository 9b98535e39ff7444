library_sources += files('access.c', 'cells.c', 'demand.c', 'differences.c', 'gather.c', 'hazard.c',
                         'layer.c', 'memory.c', 'merge.c', 'outline.c', 'page.c', 'pile.c', 'pointer.c',
                         'reach.c', 'read.c', 'select.c', 'split_offset.c', 'trie.c')
