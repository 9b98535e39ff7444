/* The models of test frameworks, which libsymexe does not link and knows by their symbols.
 *
 * A framework records a failure in the host's memory, where a path's writes are thrown away. So the
 * place where it learns of one gets a model, which makes that a fault. The rest is executed. */
#ifndef HARNESS_FRAMEWORKS_MODELS_H
#define HARNESS_FRAMEWORKS_MODELS_H

#include "harness/frameworks/message.h"

extern const model_entry googletest_models[], catch2_models[], check_models[], unity_models[],
    stream_models_for_messages[];

/* libstdc++'s std::string, as the names of functions spell it. It starts with its characters'
 * address and their number. */
#define STD_STRING "NSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"

static inline value word_at_offset(machine *m, value object, uint64_t offset)
{
    return machine_load(m, plus(m, object, offset), sizeof(uint64_t));
}

/* Adds a std::string, or anything else that starts as one does. */
static inline void message_add_std_string(message *text, value string)
{
    message_add_memory(text, word_at_offset(text->machine, string, 0),
                       word_at_offset(text->machine, string, sizeof(char *)));
}

/* Adds what `print(object, stream)` writes to a std::ostream; nothing without libstdc++. */
void message_add_printed(message *text, value print, value object);

/* What some path of this run has used. Other runs are spared the cost of looking at its state. */
typedef enum { USED_CATCH2, USED_UNITY, USED_COUNTER, USED_PLACEHOLDER } framework_use;
void note_use(machine *m, framework_use use);
bool is_used(machine *m, framework_use use);

/* Whether the following are called on this path: not in a comparison, or under sx_call(). */
bool is_observed(machine *m);

/* Each is called for every model, or at the end of every path, once it is in use. */
void unity_observe_model(machine *m);
void unity_observe_end(machine *m);
void check_failure_counters(machine *m);

/* Lists, as assumptions, the variables in which an unknown framework may have recorded a failure.
 */
void note_changed_variables(machine *m);

#endif
