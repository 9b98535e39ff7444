target_sources += files('arithmetic.c', 'bits.c', 'control.c', 'decode.c', 'host.c', 'move.c',
  'multiply.c', 'operands.c', 'rules.c', 'shift.c', 'string.c', 'system.c', 'vector.c',
  'vector_arithmetic.c', 'vector_host.c', 'vector_move.c', 'vector_shuffle.c', 'x87.c')
