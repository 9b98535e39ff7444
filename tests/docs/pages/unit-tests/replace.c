/* A driver that fails only on a reading that the real register never gives. */
#include <assert.h>

#include <symexe/symexe.h>

static uint32_t read_register(uint32_t address) { return address; }
static void drive(void *user) { assert(read_register(4) != 77); }

// DECLARATIONS

int main(void)
{
    sx_context *cx = sx_context_new();
    // SNIPPET
    assert(sx_prove(cx, drive, NULL) == SX_REFUTED);
    assert(sx_input_value(sx_get_report(cx)->faults[0]->input, "register") == 77);
}
