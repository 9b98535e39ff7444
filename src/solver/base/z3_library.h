/* Z3's functions. Most runs never call one, and loading Z3 is a tenth of a short run, so where the
 * build knows the name of its shared library, that is loaded when it is first needed. */
#ifndef SOLVER_BASE_Z3_LIBRARY_H
#define SOLVER_BASE_Z3_LIBRARY_H

#include <z3.h>

#include "support/heap.h"

/* clang-format off */
#define Z3_FUNCTIONS(F) \
    F(dec_ref) F(del_config) F(del_context) F(get_app_decl) F(get_error_code) F(get_error_msg) \
    F(get_numeral_string) F(get_numeral_uint) F(inc_ref) F(mk_add) F(mk_and) F(mk_bool_sort) \
    F(mk_bv_sort) F(mk_bvadd) F(mk_bvand) F(mk_bvashr) F(mk_bvlshr) F(mk_bvmul) F(mk_bvnot) \
    F(mk_bvor) F(mk_bvsdiv) F(mk_bvshl) F(mk_bvslt) F(mk_bvsrem) F(mk_bvsub) F(mk_bvudiv) \
    F(mk_bvult) F(mk_bvurem) F(mk_bvxor) F(mk_concat) F(mk_config) F(mk_const) F(mk_context_rc) \
    F(mk_eq) F(mk_extract) F(mk_ge) F(mk_implies) F(mk_int_sort) F(mk_int_symbol) F(mk_ite) \
    F(mk_le) F(mk_mul) F(mk_not) F(mk_numeral) F(mk_or) F(mk_params) F(mk_sign_ext) \
    F(mk_simple_solver) F(mk_solver_for_logic) F(mk_string_symbol) F(mk_unsigned_int64) F(mk_xor) \
    F(model_dec_ref) F(model_eval) F(model_get_const_interp) F(model_inc_ref) F(params_dec_ref) \
    F(params_inc_ref) F(params_set_bool) F(params_set_uint) F(set_error_handler) F(solver_assert) \
    F(solver_check_assumptions) F(solver_dec_ref) F(solver_get_model) \
    F(solver_get_reason_unknown) F(solver_get_statistics) F(solver_inc_ref) F(solver_interrupt) \
    F(solver_set_params) F(sort_to_ast) F(stats_dec_ref) F(stats_get_double_value) \
    F(stats_get_key) F(stats_get_uint_value) F(stats_inc_ref) F(stats_is_uint) F(stats_size) \
    F(to_app)
/* clang-format on */

#define Z3_MEMBER(name) __typeof__(Z3_##name) *name; /* NOLINT(bugprone-macro-parentheses) */
typedef struct {
    Z3_FUNCTIONS(Z3_MEMBER)
} z3_functions;

/* z3.mk_not is Z3_mk_not, once z3_load() has returned true. The library is never unloaded. */
extern z3_functions z3;

/* Not between fork_guard_lock() and its unlocking. A lack of memory shows in the heap. */
bool z3_load(heap *h);

/* The name by which it is loaded; "" if it is linked. */
const char *z3_library_name(void);

#endif
