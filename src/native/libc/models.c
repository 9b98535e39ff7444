#include "native/libc/models.h"

#include "native/libc/tables.h"

const model_entry *const libc_model_tables[] = {
    allocator_models,    callback_models, character_models,
    clock_models,        compare_models,  copy_models,
    float_models,        integer_models,  jump_models,
    mathematics_models,  printing_models, process_models,
    randomness_models,   refusal_models,  sanitizer_models,
    search_models,       stream_models,   termination_models,
    thread_local_models, token_models,    NULL,
};
