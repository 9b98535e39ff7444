/* Universal checks: a fault is recorded if any input on the path can cause it, and the path goes
 * on with the other inputs. */
#ifndef PATH_CHECK_H
#define PATH_CHECK_H

#include "path/path.h"

enum { MOST_TELLING = 4 };

typedef struct check {
    term fails;
    fault_kind kind;
    const char *own_kind; /* if set, it stands for `kind`, and no option turns the check off */
    const char *message;
    /* With the kind and the site, it tells faults apart; NULL for the message. */
    const char *subject;
    unsigned skipped_frames; /* the innermost ones, for a fault that is a caller's */
    /* It rests on what other inputs do, so a run on constants would not meet it. */
    bool needs_symbols;
    /* It keeps its kind, where another that needs unwritten memory becomes "uninitialized". */
    bool is_about_unwritten_bytes;
    /* The failing inputs go on too, so that several faults can be recorded at one place. */
    bool goes_on;
    /* Optional, and called only for a new fault. The first fills in narrower conditions for a more
     * telling input, best first; the second words the message for the input that was chosen. */
    void (*telling)(const struct check *self, term conditions[MOST_TELLING]);
    void (*describe)(const struct check *self, const model *witness, char *text, size_t capacity);
} check;

/* Follows the option "check.KIND". Where that is off, the failing inputs are left out if nothing
 * could follow them (memory, division), and else go on. Returns whether the path lives on. */
bool path_check(path *p, const check *c);

/* For a path on which every input is going to meet the fault `c`, though code must run first to
 * word it. One input shows that as well as all, so from here on the path follows a simple one, and
 * neither forks nor loses anything by a pin. The caller must see to it that the path ends in a
 * fault or a gap. Returns false if the words are not needed, as when the fault is known. */
bool path_doom(path *p, const check *c);

/* Whether this is a confirming replay of such a fault, at the current place. */
bool path_replays_fault(const path *p, fault_kind kind, const char *subject);

/* As path_check(), for a fixed message. */
bool path_check_for(path *p, fault_kind kind, term fails, const char *message);

/* With "check.uninitialized", a fault if unwritten memory can change `x`. `use` is "a branch".
 * It is also path_check_overread(). */
bool path_check_initialized(path *p, term x, const char *use);

/* With "check.leak", a fault for each STORAGE_HEAP object that may not have been freed. */
void path_check_leaks(path *p);

#endif
