/* Targets in the style of libFuzzer. These need the native engine. */
#ifndef SYMEXE_FUZZ_H
#define SYMEXE_FUZZ_H

#include <symexe/report.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `data` is an object of exactly `size` bytes, and the input's name is "data". */
typedef int sx_target(const uint8_t *data, size_t size);

/* Runs `target` on all inputs of `least` to `most` bytes, at most 2^30, like sx_prove(). */
sx_verdict sx_explore_target(sx_context *cx, sx_target *target, size_t least, size_t most);

/* Runs the one path of `input` in the engine, with all its checks, like sx_replay(). */
sx_verdict sx_replay_target(sx_context *cx, sx_target *target, const sx_input *input);

/* Traces a seed, and then hands on_input new data of up to `most` bytes for branches that it does
 * not take, the most promising first, and the data of each fault that it finds. A longer seed is
 * cut to `most`. The context remembers, until sx_reset(), which edges are covered or were tried.
 * The options "flip.time" and "flip.timeout" bound the call; if they made it leave something out,
 * the report's statistic "flip.postponed" is above 0, and another call with this seed goes on
 * there. */
sx_verdict sx_flip_target(sx_context *cx, sx_target *target, const uint8_t *seed, size_t size,
                          size_t most);

/* Says that the fuzzer has reached the basic block that starts at `code`, so that sx_flip_target()
 * turns to other branches first. It holds until sx_reset(). Since 1.1. */
void sx_note_covered(sx_context *cx, const void *code);

#ifdef __cplusplus
}
#endif

#endif
