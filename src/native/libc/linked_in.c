/* The destructors that a compiler links into each module: its own bookkeeping, and in a build for
 * coverage the writing of counts to a file. */
#include "native/libc/call.h"
#include "native/libc/models.h"

const model_entry linked_in_models[] = {
    MODEL("__do_global_dtors_aux", do_nothing),
    MODEL("__gcov_exit", do_nothing),
    MODEL("__llvm_profile_write_file", return_zero),
    MODEL("llvm_writeout_and_clear", do_nothing),
    END_OF_MODELS,
};
