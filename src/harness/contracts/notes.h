/* What a path knows of contracts: which are in use, and which calls are under way. It is kept in
 * the path's memory, so that it forks and merges with the rest. */
#ifndef HARNESS_CONTRACTS_NOTES_H
#define HARNESS_CONTRACTS_NOTES_H

#include "native/libc/call.h"
#include "path/check.h"

typedef enum { NOT_IN_USE, USED_ON_TRUST, USED_WITH_PROOF } contract_use;

contract_use use_of_contract(machine *m, uint64_t function);
void set_use_of_contract(machine *m, uint64_t function, contract_use use);

typedef enum { BEFORE_BODY, BODY_IS_NEXT, BODY_IS_REAL, BODY_IS_LEFT_OUT } call_stage;

/* Every field is a word, and the same for all of the path's inputs. */
typedef struct {
    uint64_t number; /* from 1, in the order of nesting */
    uint64_t function, name;
    uint64_t depth; /* of the call stack */
    uint64_t use, is_proof, stage;
    uint64_t range_count;
    uint64_t body, result_size, result_kind;
    uint64_t body_depth, body_frame; /* the real body runs while that frame is live */
    uint64_t stack_from, last_object;
} contract_call;

typedef struct {
    value start, size;
    bool is_written, is_part;
} contract_range;

typedef struct {
    uint64_t calls;
    /* While a contract is being proved. */
    uint64_t proved_function, proved_name, proof_depth, proof_stack_end, last_earlier_object;
    uint64_t has_met_contract;
} contract_state;

contract_state load_state(machine *m);
void store_state(machine *m, const contract_state *state);

contract_call load_call(machine *m, uint64_t number);
void store_call(machine *m, const contract_call *call);

/* The call that the model's first argument names, which is then the newest. */
contract_call named_call(machine *m);
const char *name_of_call(machine *m, const contract_call *call);

contract_range load_range(machine *m, const contract_call *call, uint64_t index);
void add_range(machine *m, contract_call *call, contract_range range);

/* The conditions that the bytes lie in one of the call's ranges, and that they touch one. */
value is_declared(machine *m, const contract_call *call, value start, value size, pointer_use use);
value meets_range(machine *m, const contract_call *call, uint64_t count, value start, value size);

#endif
