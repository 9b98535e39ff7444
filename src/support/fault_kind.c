#include "support/fault_kind.h"

const char *fault_kind_name(fault_kind kind)
{
    static const char *const names[FAULT_KIND_COUNT] = {
        [FAULT_ASSERTION] = "assertion",
        [FAULT_ABORT] = "abort",
        [FAULT_TRAP] = "trap",
        [FAULT_MISMATCH] = "mismatch",
        [FAULT_OUT_OF_BOUNDS_READ] = "out-of-bounds-read",
        [FAULT_OUT_OF_BOUNDS_WRITE] = "out-of-bounds-write",
        [FAULT_NULL_DEREFERENCE] = "null-dereference",
        [FAULT_INVALID_POINTER] = "invalid-pointer",
        [FAULT_READ_ONLY_WRITE] = "read-only-write",
        [FAULT_USE_AFTER_FREE] = "use-after-free",
        [FAULT_DOUBLE_FREE] = "double-free",
        [FAULT_INVALID_FREE] = "invalid-free",
        [FAULT_STACK_OVERFLOW] = "stack-overflow",
        [FAULT_DIVISION_BY_ZERO] = "division-by-zero",
        [FAULT_DIVISION_OVERFLOW] = "division-overflow",
        [FAULT_SIGNED_OVERFLOW] = "signed-overflow",
        [FAULT_OVERSIZED_SHIFT] = "oversized-shift",
        [FAULT_UNSIGNED_WRAP] = "unsigned-wrap",
        [FAULT_LOSSY_CAST] = "lossy-cast",
        [FAULT_SIGN_CHANGE] = "sign-change",
        [FAULT_LEAK] = "leak",
        [FAULT_UNINITIALIZED] = "uninitialized",
        [FAULT_OVERLAP] = "overlap",
    };
    return names[kind];
}
