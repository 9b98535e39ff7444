/* A context for the page's mistake. */
#include <symexe/symexe.h>

int main(void)
{
    sx_context *cx = sx_context_new();
    // SNIPPET
}
