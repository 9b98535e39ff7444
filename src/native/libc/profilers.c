/* What a build for coverage links into each module, to write its counts to a file at exit. */
#include "native/libc/call.h"
#include "native/libc/models.h"

const model_entry profiler_models[] = {
    MODEL("__gcov_exit", do_nothing),
    MODEL("__llvm_profile_write_file", return_zero),
    MODEL("llvm_writeout_and_clear", do_nothing),
    END_OF_MODELS,
};
