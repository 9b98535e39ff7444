/* A function for the page to compare with the C library's. */
#include <arpa/inet.h>

#include <symexe/symexe.h>

static uint32_t swap_bytes(uint32_t x)
{
    return x << 24 | (x & 0xff00) << 8 | (x >> 8 & 0xff00) | x >> 24;
}

int main(void)
{
    sx_context *cx = sx_context_new();
    // SNIPPET
    return same != SX_PROVED || undone != SX_PROVED;
}
