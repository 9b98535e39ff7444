library_sources += files('compare.c', 'isolation.c', 'mismatch.c', 'operands.c', 'plan.c',
                         'prototype.c', 'real_calls.c')
