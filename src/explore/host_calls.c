#include "explore/host_calls.h"

host_calls host_calls_enter(host_calls *calls, const void *frame, const void *return_address)
{
    host_calls earlier = *calls;
    calls->innermost = (stack_mark){(uintptr_t)frame, (uintptr_t)return_address, pthread_self()};
    if (!earlier.outermost.frame)
        calls->outermost = calls->innermost;
    return earlier;
}

#ifdef __GNUC__
#include <unwind.h>

typedef struct {
    const stack_mark *mark;
    bool is_gone;
} frame_search;

/* While the marked frame lives, the first frame above it is the one that it returns to. */
static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *user)
{
    frame_search *search = user;
    if (_Unwind_GetCFA(frame) <= search->mark->frame)
        return _URC_NO_REASON;
    search->is_gone = _Unwind_GetIP(frame) != search->mark->return_address;
    return _URC_END_OF_STACK;
}

/* Code with no unwind tables ends the walk below the mark, which then counts as live. */
static bool is_live(const stack_mark *mark)
{
    if (!mark->frame || !pthread_equal(mark->thread, pthread_self()))
        return false;
    frame_search search = {mark, false};
    _Unwind_Backtrace(visit_frame, &search);
    return !search.is_gone;
}
#else
static bool is_live(const stack_mark *mark) { return mark->frame != 0; }
#endif

bool host_calls_enclose_caller(const host_calls *calls)
{
    return is_live(&calls->innermost) || is_live(&calls->outermost);
}
