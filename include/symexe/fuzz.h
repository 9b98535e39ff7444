/* Targets in the style of libFuzzer. These need the native engine. */
#ifndef SYMEXE_FUZZ_H
#define SYMEXE_FUZZ_H

#include <symexe/report.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `data` is an object of exactly `size` bytes, and the input's name is "data". */
typedef int sx_target(const uint8_t *data, size_t size);

/* Runs `target` on all inputs of `least` to `most` bytes, like sx_prove(). */
sx_verdict sx_explore_target(sx_context *cx, sx_target *target, size_t least, size_t most);

/* Runs the one path of `input` in the engine, with all its checks, like sx_replay(). */
sx_verdict sx_replay_target(sx_context *cx, sx_target *target, const sx_input *input);

#ifdef __cplusplus
}
#endif

#endif
