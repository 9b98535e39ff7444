#include "packet.h"

#include <string.h>

symbolic_packet any_packet(sx_path *path, const packet_scope *scope)
{
    sx_ptr bytes = sx_symbolic_buffer(path, "packet", scope->least_length, LONGEST_PACKET);
    sx_expr length = sx_trunc(sx_bounds_size(bytes.bounds), 32);
    if (scope->truncated) {
        length = sx_add(length, sx_zext(sx_symbol(path, "missing", SX_U16), 32));
        sx_assume(path, sx_ule(length, sx_lit(LONGEST_PACKET)));
    }
    return (symbolic_packet){bytes, length};
}

packet packet_from_input(const sx_input *input)
{
    size_t size = 0;
    const uint8_t *bytes = sx_input_find(input, "packet", &size);
    packet found = {.captured_length = (uint32_t)size,
                    .wire_length = (uint32_t)(size + sx_input_value(input, "missing"))};
    if (size > 0)
        memcpy(found.bytes, bytes, size);
    return found;
}
