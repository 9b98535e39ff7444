/* The functions that call back, and so are replaced by compiled code. */
#include "native/libc/call.h"
#include "native/libc/replacements/replacements.h"
#include "native/libc/tables.h"

const model_entry callback_models[] = {
    REPLACEMENT("qsort", replacement_qsort_r),
    REPLACEMENT("qsort_r", replacement_qsort_r),
    REPLACEMENT("pthread_once", replacement_pthread_once),
    END_OF_MODELS,
};
