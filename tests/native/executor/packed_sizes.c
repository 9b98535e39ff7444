#include "packed_sizes.h"

#include "native/machine.h"

#ifdef __clang__
#pragma clang diagnostic ignored "-Wpragma-pack"
#endif
#pragma pack(push, 1)
#include "native/executor/engine_state.h"
#pragma pack(pop)

const size_t packed_size_of_state = sizeof(engine_state), packed_size_of_frame = sizeof(frame);
