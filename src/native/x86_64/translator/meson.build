target_sources += files('assembler.c', 'blocks.c', 'conditions.c', 'integers.c', 'places.c',
  'results.c', 'vectors.c')
