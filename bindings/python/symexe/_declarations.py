"""The part of the C API that the package uses. A test compiles it against the real headers."""

TYPES = """
typedef struct sx_context sx_context;
typedef struct sx_path sx_path;
typedef struct sx_input sx_input;

typedef enum {
    SX_OK, SX_ERROR_ARGUMENT, SX_ERROR_STATE, SX_ERROR_OPTION, SX_ERROR_MEMORY, SX_ERROR_IO,
    SX_ERROR_FORMAT, SX_ERROR_UNSUPPORTED, SX_ERROR_HOST
} sx_status;
typedef enum {
    SX_VOID = 0x1000, SX_PTR, SX_U8, SX_I8, SX_U16, SX_I16, SX_U32, SX_I32, SX_U64, SX_I64,
    SX_U16_BE, SX_I16_BE, SX_U32_BE, SX_I32_BE, SX_U64_BE, SX_I64_BE, SX_F32, SX_F64, SX_F32_BE,
    SX_F64_BE
} sx_type;
typedef enum { SX_TO_NEAREST, SX_DOWNWARD, SX_UPWARD, SX_TOWARD_ZERO, SX_TIES_AWAY } sx_rounding;
typedef enum { SX_ADD = 1, SX_SUB, SX_MUL, SX_DIV, SX_REM, SX_SHL, SX_SHR } sx_operator;
typedef enum { SX_UNDECIDED, SX_POSSIBLE, SX_IMPOSSIBLE } sx_answer;
typedef enum { SX_UNKNOWN, SX_PROVED, SX_REFUTED, SX_INVALID } sx_verdict;
typedef enum { SX_EQUIVALENT, SX_INVERSE } sx_relation;

typedef struct { void *owner_; uint64_t id_; } sx_expr;
typedef struct { void *owner_; uint64_t id_; } sx_bounds;
typedef struct { sx_bounds bounds; sx_expr offset; } sx_ptr;
typedef struct { sx_expr value; sx_ptr pointer; } sx_value;
typedef struct { sx_path *if_true, *if_false; } sx_sides;
typedef struct { const char *name, *values, *default_value, *help; } sx_option_info;

typedef struct {
    const char *function, *file;
    unsigned line;
    const char *module;
    uint64_t address;
} sx_frame;

typedef struct {
    const char *kind, *message, *function, *file;
    unsigned line;
    const sx_input *input;
    bool confirmed;
    const char *input_file;
    size_t frame_count;
    const sx_frame *const *frames;
    const char *note;
} sx_fault;

typedef struct { const char *name; double value; } sx_statistic;

typedef struct {
    const char *kind;
    const sx_frame *place;
    const char *message;
    const char *advice;
} sx_bottleneck;

typedef struct {
    sx_verdict verdict;
    bool complete;
    const char *reason;
    uint64_t paths;
    size_t fault_count;
    const sx_fault *const *faults;
    size_t gap_count;
    const char *const *gaps;
    size_t assumption_count;
    const char *const *assumptions;
    size_t statistic_count;
    const sx_statistic *const *statistics;
    const struct sx_coverage *coverage;
    size_t warning_count;
    const char *const *warnings;
    size_t bottleneck_count;
    const sx_bottleneck *const *bottlenecks;
} sx_report;

typedef struct {
    size_t size;
    void *user;
    bool (*on_fork)(sx_path *, sx_path *, sx_expr, void *);
    void (*on_release)(sx_path *, void *);
    void (*on_input)(const sx_input *, void *);
    void (*on_fault)(const sx_fault *, void *);
    bool (*want_flip)(const sx_path *, uint64_t, bool, void *);
    double (*priority)(const sx_path *, void *);
    void (*on_progress)(const sx_report *, void *);
    int (*fork_worker)(void *);
} sx_callbacks;

typedef void sx_body(sx_path *, void *);
typedef void (*sx_function)(void);
typedef sx_value sx_model(sx_path *, const sx_value *, void *);

typedef struct {
    size_t size;
    sx_relation relation;
    const char *signature;
    sx_function first, second, precondition;
} sx_comparison;
"""

FUNCTIONS = """
const char *sx_version(void);
sx_context *sx_context_new(void);
void sx_context_free(sx_context *);
void sx_reset(sx_context *);
sx_status sx_set_option(sx_context *, const char *, const char *);
sx_status sx_set_options(sx_context *, const char *);
sx_status sx_load_options(sx_context *, const char *);
const char *sx_get_option(sx_context *, const char *);
const sx_option_info *sx_option_at(size_t);
sx_status sx_error(const sx_context *);
const char *sx_error_message(const sx_context *);
void sx_fail(sx_context *, const char *);
void sx_interrupt(sx_context *);
bool sx_clear_interrupt(sx_context *);

sx_expr sx_const(sx_context *, unsigned, uint64_t);
sx_expr sx_const_words(sx_context *, unsigned, const uint64_t *);
unsigned sx_width(sx_expr);
bool sx_as_const_words(sx_expr, uint64_t *);
size_t sx_expr_format(sx_expr, char *, size_t);
sx_expr sx_add(sx_expr, sx_expr);
sx_expr sx_sub(sx_expr, sx_expr);
sx_expr sx_mul(sx_expr, sx_expr);
sx_expr sx_udiv(sx_expr, sx_expr);
sx_expr sx_urem(sx_expr, sx_expr);
sx_expr sx_sdiv(sx_expr, sx_expr);
sx_expr sx_shl(sx_expr, sx_expr);
sx_expr sx_lshr(sx_expr, sx_expr);
sx_expr sx_ashr(sx_expr, sx_expr);
sx_expr sx_srem(sx_expr, sx_expr);
sx_expr sx_neg(sx_expr);
sx_expr sx_and(sx_expr, sx_expr);
sx_expr sx_or(sx_expr, sx_expr);
sx_expr sx_xor(sx_expr, sx_expr);
sx_expr sx_not(sx_expr);
sx_expr sx_rotl(sx_expr, sx_expr);
sx_expr sx_rotr(sx_expr, sx_expr);
sx_expr sx_bswap(sx_expr);
sx_expr sx_eq(sx_expr, sx_expr);
sx_expr sx_ne(sx_expr, sx_expr);
sx_expr sx_ult(sx_expr, sx_expr);
sx_expr sx_ule(sx_expr, sx_expr);
sx_expr sx_ugt(sx_expr, sx_expr);
sx_expr sx_uge(sx_expr, sx_expr);
sx_expr sx_slt(sx_expr, sx_expr);
sx_expr sx_sle(sx_expr, sx_expr);
sx_expr sx_sgt(sx_expr, sx_expr);
sx_expr sx_sge(sx_expr, sx_expr);
sx_expr sx_ite(sx_expr, sx_expr, sx_expr);
sx_expr sx_zext(sx_expr, unsigned);
sx_expr sx_sext(sx_expr, unsigned);
sx_expr sx_trunc(sx_expr, unsigned);
sx_expr sx_extract(sx_expr, unsigned, unsigned);
sx_expr sx_concat(sx_expr, sx_expr);
sx_expr sx_compute(sx_path *, sx_type, sx_expr, sx_operator, sx_expr);
sx_expr sx_cast(sx_path *, sx_expr, sx_type, sx_type);

sx_expr sx_const_f64(sx_context *, double);
sx_expr sx_fadd(sx_expr, sx_expr, sx_rounding);
sx_expr sx_fsub(sx_expr, sx_expr, sx_rounding);
sx_expr sx_fmul(sx_expr, sx_expr, sx_rounding);
sx_expr sx_fdiv(sx_expr, sx_expr, sx_rounding);
sx_expr sx_fsqrt(sx_expr, sx_rounding);
sx_expr sx_fround(sx_expr, sx_rounding);
sx_expr sx_fma(sx_expr, sx_expr, sx_expr, sx_rounding);
sx_expr sx_fneg(sx_expr);
sx_expr sx_fabs(sx_expr);
sx_expr sx_fmod(sx_expr, sx_expr);
sx_expr sx_feq(sx_expr, sx_expr);
sx_expr sx_flt(sx_expr, sx_expr);
sx_expr sx_fle(sx_expr, sx_expr);
sx_expr sx_fgt(sx_expr, sx_expr);
sx_expr sx_fge(sx_expr, sx_expr);
sx_expr sx_fwithin(sx_expr, sx_expr, uint64_t);
sx_expr sx_fconvert(sx_expr, unsigned, sx_rounding);
sx_expr sx_ffrom_unsigned(sx_expr, unsigned, sx_rounding);

bool sx_path_alive(const sx_path *);
sx_expr sx_symbol(sx_path *, const char *, sx_type);
bool sx_assume(sx_path *, sx_expr);
bool sx_check(sx_path *, sx_expr, const char *, const char *);
void sx_give_up(sx_path *, const char *);
sx_answer sx_query(sx_path *, sx_expr);
uint64_t sx_concretize(sx_path *, sx_expr);
sx_input *sx_path_input(sx_path *);
void sx_path_set_site(sx_path *, const char *, unsigned, uint64_t);
sx_path *sx_path_new(sx_context *);
sx_sides sx_fork(sx_path *, sx_expr);
void sx_path_finish(sx_path *);
void sx_path_drop(sx_path *);
sx_status sx_path_follow(sx_path *, const sx_input *);
void sx_schedule(sx_path *);
sx_path *sx_next_path(sx_context *);

void sx_set_unwind(sx_context *, bool);
sx_verdict sx_explore(sx_context *, sx_body *, void *);
sx_verdict sx_replay(sx_context *, sx_body *, void *, const sx_input *);
sx_verdict sx_flip(sx_context *, sx_body *, void *, const sx_input *);
sx_verdict sx_merge_shards(sx_context *, const char *const *, size_t);
bool sx_branch(sx_path *, sx_expr);
uint64_t sx_enumerate(sx_path *, sx_expr);
unsigned sx_choose(sx_path *, const char *, unsigned);
sx_status sx_set_callbacks(sx_context *, const sx_callbacks *);

sx_ptr sx_alloc(sx_path *, const char *, sx_expr);
sx_ptr sx_alloc_uninitialized(sx_path *, const char *, sx_expr);
sx_ptr sx_alloc_copy(sx_path *, const char *, const void *, size_t);
sx_ptr sx_symbolic_buffer(sx_path *, const char *, size_t, size_t);
void sx_make_symbolic(sx_path *, const char *, sx_ptr, size_t);
void sx_make_read_only(sx_path *, sx_ptr);
void sx_free(sx_path *, sx_ptr);
sx_ptr sx_ptr_add(sx_ptr, sx_expr);
sx_ptr sx_ptr_ite(sx_expr, sx_ptr, sx_ptr);
sx_ptr sx_ptr_narrow(sx_path *, sx_ptr, sx_expr);
sx_expr sx_ptr_diff(sx_path *, sx_ptr, sx_ptr);
sx_expr sx_ptr_lt(sx_path *, sx_ptr, sx_ptr);
sx_expr sx_ptr_le(sx_path *, sx_ptr, sx_ptr);
sx_expr sx_ptr_eq(sx_path *, sx_ptr, sx_ptr);
sx_expr sx_ptr_to_int(sx_path *, sx_ptr);
sx_ptr sx_ptr_from_int(sx_path *, sx_expr);
sx_expr sx_bounds_size(sx_bounds);
sx_expr sx_in_bounds(sx_path *, sx_ptr, sx_expr);
sx_expr sx_load(sx_path *, sx_ptr, sx_type);
void sx_store(sx_path *, sx_ptr, sx_type, sx_expr);
sx_ptr sx_load_ptr(sx_path *, sx_ptr);
void sx_store_ptr(sx_path *, sx_ptr, sx_ptr);
void sx_copy(sx_path *, sx_ptr, sx_ptr, sx_expr);
void sx_fill(sx_path *, sx_ptr, sx_expr, sx_expr);

const uint8_t *sx_input_bytes(const sx_input *, size_t *);
const char *sx_input_at(const sx_input *, size_t, const uint8_t **, size_t *);
sx_type sx_input_type(const sx_input *, size_t);
sx_input *sx_input_copy(const sx_input *);
sx_input *sx_input_from_bytes(sx_context *, const void *, size_t);
sx_input *sx_input_load(sx_context *, const char *);
sx_status sx_input_save(const sx_input *, const char *);
void sx_input_free(sx_input *);

const sx_report *sx_get_report(sx_context *);
const char *sx_verdict_name(sx_verdict);
size_t sx_report_format(const sx_report *, char *, size_t);

bool sx_has_native_engine(void);
sx_value sx_call(sx_path *, sx_type, sx_function, const sx_value *, size_t);
sx_status sx_set_model(sx_context *, sx_function, const sx_type *, size_t, sx_model *, void *);
sx_status sx_replace(sx_context *, sx_function, sx_function);
sx_verdict sx_compare(sx_context *, const sx_comparison *);
sx_verdict sx_replay_comparison(sx_context *, const sx_comparison *, const sx_input *);
"""
