library_sources += files('address.c', 'cases.c', 'checked.c', 'first_use.c', 'frames.c',
  'guarded.c', 'nameless.c', 'neighbours.c', 'notes.c', 'occupant.c', 'stack_blocks.c', 'symbolic.c',
  'taken_address.c')
