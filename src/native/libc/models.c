#include "native/libc/models.h"

#include "native/libc/tables.h"

const model_entry *const libc_model_tables[] = {
    allocator_models, callback_models,    character_models, compare_models,
    copy_models,      integer_models,     jump_models,      process_models,
    search_models,    termination_models, token_models,     NULL,
};
