target_sources += files('arithmetic.c', 'bits.c', 'control.c', 'decode.c', 'move.c',
  'multiply.c', 'operands.c', 'rules.c', 'shift.c', 'string.c', 'system.c', 'vector.c',
  'vector_arithmetic.c', 'vector_host.c', 'vector_masked.c',
  'vector_move.c', 'vector_shuffle.c', 'vector_string.c', 'cryptography.c', 'x87.c')
target_sources += files('features.c', 'saved_state.c')
target_sources += files('float_status.c', 'vector_float.c', 'x87_host.c')
