/* Loads the options file that a page shows. */
#include <symexe/symexe.h>

int main(int argc, char **argv)
{
    sx_context *cx = sx_context_new();
    bool loaded = argc == 2 && sx_load_options(cx, argv[1]) == SX_OK;
    fputs(sx_error_message(cx), stderr);
    sx_context_free(cx);
    return !loaded;
}
