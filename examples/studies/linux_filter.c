#include "linux_filter.h"

typedef struct {
    uint32_t a, x, scratch[SCRATCH_SLOTS];
} registers;

bool linux_check_filter(const instruction *filter, uint32_t count)
{
    if (count == 0 || count > MOST_INSTRUCTIONS)
        return false;
    for (uint32_t following = 0; following < count; following++) {
        const instruction *at = &filter[count - 1 - following];
        unsigned class = at->code & CLASS_BITS;
        bool has_slot = class <= LDX ? (at->code & MODE_BITS) == MEM : class <= STX;
        if ((!following && class != RET) || !is_well_formed(at, following) ||
            (has_slot && at->k >= SCRATCH_SLOTS))
            return false;
    }
    return true;
}

static bool is_in_header(const socket_buffer *packet, int offset, int len)
{
#ifdef CORRECTED
    return offset >= 0 && offset <= packet->header_length - len;
#else
    return offset >= 0 && offset + len <= packet->header_length;
#endif
}

/* The slow way, for bytes that are not all in the header. */
static bool gather(const socket_buffer *packet, int offset, int len, uint32_t *value)
{
    if (offset < 0 || offset > packet->header_length + packet->fragment_length - len)
        return false;
    *value = 0;
    for (int i = offset; i < offset + len; i++) {
        int beyond = i - packet->header_length;
        *value = *value << 8 | (beyond < 0 ? packet->header[i] : packet->fragment[beyond]);
    }
    return true;
}

static bool load_absolute(const socket_buffer *packet, const instruction *at, uint32_t *value)
{
    int offset = (int)at->k, len = (int)load_size(at);
    if (!is_in_header(packet, offset, len))
        return gather(packet, offset, len, value);
    *value = 0;
    for (const uint8_t *byte = packet->header + offset; len--; byte++)
        *value = *value << 8 | *byte;
    return true;
}

static bool load_indexed(const socket_buffer *packet, const instruction *at, registers *r)
{
    int offset = (int)(r->x + at->k), len = (int)load_size(at);
    if (!is_in_header(packet, offset, len))
        return gather(packet, offset, len, &r->a);
    r->a = 0;
    for (const uint8_t *byte = packet->header + offset; len--; byte++)
        r->a = r->a << 8 | *byte;
    return true;
}

static bool load(const socket_buffer *packet, const instruction *at, registers *r)
{
    uint32_t *target = (at->code & CLASS_BITS) == LD ? &r->a : &r->x;
    switch (at->code & MODE_BITS) {
    case ABS:
        return load_absolute(packet, at, target);
    case IND:
        return load_indexed(packet, at, r);
    case MSH:
        if (!gather(packet, (int)at->k, 1, target))
            return false;
        *target = (*target & 0xf) * 4;
        return true;
    case MEM:
        *target = r->scratch[at->k];
        return true;
    case LEN:
        *target = (uint32_t)(packet->header_length + packet->fragment_length);
        return true;
    default:
        *target = at->k;
        return true;
    }
}

uint32_t linux_run_filter(const instruction *filter, const socket_buffer *packet)
{
    registers r = {0};
    for (const instruction *at = filter;; at++) {
        switch (at->code & CLASS_BITS) {
        case LD:
        case LDX:
            if (!load(packet, at, &r))
                return 0;
            break;
        case ST:
        case STX:
            r.scratch[at->k] = at->code == ST ? r.a : r.x;
            break;
        case ALU:
            if (!compute(at, &r.a, r.x))
                return 0;
            break;
        case JMP:
            at += jump_distance(at, r.a, r.x);
            break;
        case RET:
            return at->code & FROM_A ? r.a : at->k;
        default:
            r.a = r.x = at->code & TXA ? r.x : r.a;
        }
    }
}
