/* What plain C can say about its own pointers and functions: see docs/contracts.md. Since 1.1. */
#ifndef SYMEXE_CONTRACT_H
#define SYMEXE_CONTRACT_H

#include <symexe/native.h>
#include <symexe/property.h>

#ifdef __cplusplus
extern "C++" {
#include <type_traits>
}
extern "C" {
#endif

/* Whether an access of `size` bytes would be free of faults, by the bounds that the engine has for
 * the pointer. They record no fault, and a size of zero suits any pointer. A real call knows no
 * bounds, and refuses only the null pointer. */
bool sx_can_read(const volatile void *pointer, size_t size);
bool sx_can_write(const volatile void *pointer, size_t size);

/* Whether two pointers were derived from one block or variable. A real call refuses only the null
 * pointer. */
bool sx_same_object(const volatile void *a, const volatile void *b);

/* Whether two ranges have a byte in common. This one is exact in a real call too. */
bool sx_overlap(const volatile void *a, size_t a_size, const volatile void *b, size_t b_size);

/* Inside a loop: says that the condition holds each time that the code gets here. Induction checks
 * that, and then takes it for granted of any round. One that can be false makes the verdict
 * SX_UNKNOWN, with an input. A real call does not evaluate it, so it must have no effects. */
#define sx_invariant(...) SX_INVARIANT_(__VA_ARGS__)

/* Opens a contract, as the first statement of the function that it names. That function states its
 * clauses, and leaves the work to one SX_BODY(). A real call evaluates no clause. These macros need
 * gcc or clang; where SYMEXE_NO_CONTRACTS is defined, they leave only the call of the body. */
#define SX_CONTRACT(function) SX_CONTRACT_(function)

/* A precondition. Inputs that make it false are the fault "precondition", at the call. */
#define sx_requires(...) SX_CLAUSE_(SX_REQUIRES_, #__VA_ARGS__, __VA_ARGS__)

/* The function may read, or read and write, `size` bytes at `pointer`, and requires that it can.
 * Each such range is apart from the others; where that is not so, a call runs the real body. */
#define sx_reads(pointer, size) SX_RANGE_(SX_READS_, #pointer, pointer, size)
#define sx_writes(pointer, size) SX_RANGE_(SX_WRITES_, #pointer, pointer, size)

/* It may write this part of a range that sx_reads() has named, such as one member. */
#define sx_writes_part(pointer, size) SX_RANGE_(SX_WRITES_PART_, #pointer, pointer, size)

/* It may read a string. The proof is for at most `longest` characters. */
#define sx_reads_string(pointer, longest) SX_RANGE_(SX_READS_STRING_, #pointer, pointer, longest)

/* Confines the proof, as to small sizes. Any other call uses the contract as an assumption. */
#define sx_proved_for(...) SX_CLAUSE_(SX_PROVED_FOR_, #__VA_ARGS__, __VA_ARGS__)

/* Calls `function` with the arguments, and gives its result. Where the contract is in use, the
 * result and the ranges that may be written become arbitrary instead. */
#define SX_BODY(function, ...) SX_BODY_(function, __VA_ARGS__)

/* A postcondition. After the real body, inputs that make it false are the fault "postcondition".
 * Where the contract is in use, it is taken for granted. */
#define sx_ensures(...) SX_CLAUSE_(SX_ENSURES_, #__VA_ARGS__, __VA_ARGS__)

/* Inside a property, each puts the function's contract in use from here on. The first also proves
 * it, for all arguments and memory that its clauses allow, and needs debug information. The second
 * lists it as an assumption, unless an earlier run of this context has proved it. */
#define sx_prove_contract(function) SX_ADOPT_(function, #function, true)
#define sx_use_contract(function) SX_ADOPT_(function, #function, false)

/* Everything below is private. */

enum {
    SX_REQUIRES_ = 0,
    SX_ENSURES_ = 1,
    SX_PROVED_FOR_ = 2,
    SX_READS_ = 3,
    SX_WRITES_ = 4,
    SX_WRITES_PART_ = 5,
    SX_READS_STRING_ = 6
};
enum { SX_GIVES_BITS_ = 0, SX_GIVES_BOOL_ = 1, SX_GIVES_SIGNED_ = 2, SX_GIVES_LONG_DOUBLE_ = 3 };

/* A call of a contract is known by a number, which is 0 in a real run. */
unsigned sx_contract_begin_(sx_function function, const char *name, const char *own_name);
void sx_contract_end_(const unsigned *call);
void sx_contract_clause_(unsigned call, int kind, const char *text, bool holds);
void sx_contract_range_(unsigned call, int kind, const char *text, const volatile void *pointer,
                        size_t size);
sx_function sx_contract_body_(unsigned call, sx_function body, size_t result_size, int result_kind);
void sx_contract_adopt_(sx_function function, const char *name, bool proves);
bool sx_invariant_begin_(void);
void sx_invariant_end_(bool holds);

#ifdef SYMEXE_NO_CONTRACTS
#define SX_INVARIANT_(...) (void)sizeof((__VA_ARGS__) ? 1 : 0)
#define SX_CONTRACT_(function) (void)0
#define SX_CLAUSE_(kind, text, ...) (void)sizeof((__VA_ARGS__) ? 1 : 0)
#define SX_RANGE_(kind, text, pointer, size) (void)sizeof((pointer) != NULL ? (size) : 0)
#define SX_BODY_(function, ...) function(__VA_ARGS__)
#define SX_ADOPT_(function, name, proves) (void)0
#else
#define SX_INVARIANT_(...)                                                                         \
    (sx_invariant_begin_() ? sx_invariant_end_((__VA_ARGS__) ? true : false) : (void)0)
#define SX_CONTRACT_(function)                                                                     \
    __attribute__((cleanup(sx_contract_end_), unused)) const unsigned sx_contract_ =               \
        sx_contract_begin_((sx_function)(function), #function, __func__)
#define SX_CLAUSE_(kind, text, ...)                                                                \
    (sx_contract_ ? sx_contract_clause_(sx_contract_, kind, text, (__VA_ARGS__) ? true : false)    \
                  : (void)0)
#define SX_RANGE_(kind, text, pointer, size)                                                       \
    (sx_contract_ ? sx_contract_range_(sx_contract_, kind, text, pointer, size) : (void)0)
/* The call goes through a pointer that the compiler knows nothing of, so it is never inlined. */
#define SX_BODY_(function, ...)                                                                    \
    ((__typeof__(&function))sx_contract_body_(sx_contract_, (sx_function)(function),               \
                                              SX_RESULT_(function(__VA_ARGS__))))(__VA_ARGS__)
#define SX_ADOPT_(function, name, proves) sx_contract_adopt_((sx_function)(function), name, proves)
#endif

#ifndef __cplusplus
#define SX_RETURNS_(type, ...) __builtin_types_compatible_p(__typeof__(__VA_ARGS__), type)
#define SX_RESULT_(...)                                                                            \
    sizeof(__builtin_choose_expr(SX_RETURNS_(void, __VA_ARGS__), 'x', __VA_ARGS__)),               \
        SX_RETURNS_(bool, __VA_ARGS__) * SX_GIVES_BOOL_ +                                          \
            (SX_RETURNS_(char, __VA_ARGS__) + SX_RETURNS_(signed char, __VA_ARGS__) +              \
             SX_RETURNS_(short, __VA_ARGS__)) *                                                    \
                SX_GIVES_SIGNED_ +                                                                 \
            SX_RETURNS_(long double, __VA_ARGS__) * SX_GIVES_LONG_DOUBLE_
#else
#define SX_RESULT_(...)                                                                            \
    sx_result_<decltype(__VA_ARGS__)>::size, sx_result_<decltype(__VA_ARGS__)>::kind
extern "C++" {
template <typename T> struct sx_result_ {
    static_assert(std::is_trivially_copyable<T>::value, "a body's result must be plain data");
    static const size_t size = sizeof(T);
    static const int kind = std::is_same<T, bool>::value          ? SX_GIVES_BOOL_
                            : std::is_same<T, long double>::value ? SX_GIVES_LONG_DOUBLE_
                            : std::is_signed<T>::value            ? SX_GIVES_SIGNED_
                                                                  : SX_GIVES_BITS_;
};
template <typename T> struct sx_result_<T &> : sx_result_<T *> {
};
template <> struct sx_result_<void> : sx_result_<int> {
};
}
#endif

/* gcc would take them to read memory that has not been written yet. */
#if defined(__GNUC__) && __GNUC__ >= 11 && !defined(__clang__)
#define SX_UNREAD_(index) __attribute__((access(none, index)))
SX_UNREAD_(1) __typeof__(sx_can_read) sx_can_read, sx_can_write;
SX_UNREAD_(1) SX_UNREAD_(2) __typeof__(sx_same_object) sx_same_object;
SX_UNREAD_(1) SX_UNREAD_(3) __typeof__(sx_overlap) sx_overlap;
SX_UNREAD_(4) __typeof__(sx_contract_range_) sx_contract_range_;
#endif

#ifdef __cplusplus
}
#endif

#endif
