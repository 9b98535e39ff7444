#include "native/libc/models.h"

const model_entry *const libc_model_tables[] = {NULL};
