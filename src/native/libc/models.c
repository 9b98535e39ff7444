#include "native/libc/models.h"

#include "native/libc/tables.h"
#include "native/world/world.h"

static const model_entry *const tables[] = {
    address_models,
    allocator_models,
    callback_models,
    character_models,
    clock_models,
    compare_models,
    copy_models,
    float_models,
    integer_models,
    jump_models,
    locale_models,
    mathematics_models,
    printing_models,
    process_models,
    randomness_models,
    refusal_models,
    sanitizer_models,
    search_models,
    stream_models,
    temporary_file_models,
    termination_models,
    thread_local_models,
    token_models,
    undefined_behaviour_models,
    NULL,
};

const model_library libc_models = {tables, foreign_call_is_allowed, foreign_call_allowed,
                                   world_system_call};
