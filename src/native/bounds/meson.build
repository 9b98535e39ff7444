library_sources += files('address.c', 'cases.c', 'first_use.c', 'frames.c', 'nameless.c', 'notes.c',
  'occupant.c', 'red_zones.c', 'symbolic.c', 'taken_address.c')
