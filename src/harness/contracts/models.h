/* The models of the functions of contract.h.
 *
 * A call of a function that has a contract goes one of three ways:
 *
 *   checked   the clauses are assertions around the real body, whose writes are watched
 *   in use    the body is left out: its result and what it may write become arbitrary, and the
 *             postconditions are assumed
 *   proof     as checked, but on arbitrary arguments, with the preconditions assumed and a new
 *             object for each range
 *
 * Why using a proved contract is sound. The proof covers every state in which the preconditions
 * hold and the ranges are apart and not null; body.c runs the real body in any other. Nothing else
 * of the state matters, since reading other memory that can change is a gap of the proof. So the
 * real body would have had no fault, would have written only the ranges, and would have left values
 * that meet the postconditions. Those are among the arbitrary ones. The others may lead to a fault
 * that is not real, which is why a replay, in which every body runs, must confirm it. */
#ifndef HARNESS_CONTRACTS_MODELS_H
#define HARNESS_CONTRACTS_MODELS_H

#include "harness/contracts/notes.h"
#include "native/machine/watch.h"

function_model ask_can_read, ask_can_write, ask_same_object, ask_overlap;
function_model begin_invariant, end_invariant;
function_model begin_contract, end_contract, state_clause, state_range;
function_model prepare_body, enter_body, adopt_contract, end_proof;

/* Where the last of each line above stands, as no function has it. */
#define ENTER_BODY "SX_BODY"
#define END_PROOF "sx_prove_contract"

/* The condition of sx_can_read() or sx_can_write(). */
value is_usable(machine *m, value pointer, value size, pointer_use use);

/* A fault of one of the kinds that only contracts have, and that no real call shows. */
void check_contract(machine *m, check *c);

/* Watches what the newest body that is running does, and what a proof reads. */
void update_watch(machine *m);

/* In a proof: makes the memory for a range of the contract's own call, which it may change. */
void provide_range(machine *m, contract_call *call, int kind, const char *text, contract_range *r);

/* Whether an earlier run proved it. If so, lists what that run assumed. */
bool recall_proof(machine *m, uint64_t function);

#endif
