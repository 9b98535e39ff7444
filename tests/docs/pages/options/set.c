/* A context for the page to set options in. It ends by printing the last complaint. */
#include <symexe/symexe.h>

int main(void)
{
    sx_context *cx = sx_context_new();
    // SNIPPET
    fputs(sx_error_message(cx), stdout);
}
