/* Two functions that agree only under the page's precondition. */
#include <symexe/symexe.h>

static uint32_t divide(uint32_t a, uint32_t b) { return a / b; }
static uint32_t divide_or_zero(uint32_t a, uint32_t b) { return b ? a / b : 0; }

// DECLARATIONS

int main(void)
{
    sx_context *cx = sx_context_new();
    // SNIPPET
    return sx_get_report(cx)->verdict != SX_PROVED;
}
