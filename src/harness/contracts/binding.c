/* Puts the models of this folder in place of the functions of contract.h. */
#include <symexe/contract.h>

#include "harness/contracts/models.h"
#include "harness/models.h"

/* clang-format off */
#define CONTRACT_MODELS(ENTRY)                                                                     \
    ENTRY(sx_can_read, ask_can_read)                                                               \
    ENTRY(sx_can_write, ask_can_write)                                                             \
    ENTRY(sx_same_object, ask_same_object)                                                         \
    ENTRY(sx_overlap, ask_overlap)                                                                 \
    ENTRY(sx_invariant_begin_, begin_invariant)                                                    \
    ENTRY(sx_invariant_end_, end_invariant)                                                        \
    ENTRY(sx_contract_begin_, begin_contract)                                                      \
    ENTRY(sx_contract_end_, end_contract)                                                          \
    ENTRY(sx_contract_clause_, state_clause)                                                       \
    ENTRY(sx_contract_range_, state_range)                                                         \
    ENTRY(sx_contract_body_, prepare_body)                                                         \
    ENTRY(sx_contract_adopt_, adopt_contract)
#define NAMED(function, model) MODEL(#function, model),
#define ADDRESS(function, model) (sx_function)(function),
/* clang-format on */

static const model_entry models[] = {CONTRACT_MODELS(NAMED) MODEL(ENTER_BODY, enter_body),
                                     MODEL(END_PROOF, end_proof), END_OF_MODELS};
static const sx_function functions[] = {CONTRACT_MODELS(ADDRESS)};

/* By name and by address, as the models of inputs are. */
bool add_contract_models(engine *e)
{
    bool added = engine_add_models(e, models);
    for (size_t i = 0; added && i < COUNT_OF(functions); i++)
        added = engine_set_model(e, (uintptr_t)functions[i], &models[i], NULL);
    return added;
}
