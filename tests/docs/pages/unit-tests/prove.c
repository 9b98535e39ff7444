/* A property for the page to prove. */
#include <assert.h>

#include <symexe/symexe.h>

static void property(void *user) { assert(sx_any_u8("n") / 2 < 128); }

int main(void)
{
    void *user = NULL;
    // SNIPPET
}
