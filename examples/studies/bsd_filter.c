#include "bsd_filter.h"

static bool uses_scratch(uint16_t code)
{
#ifdef CORRECTED
    return code == ST || code == (LD | MEM) || code == STX || code == (LDX | MEM);
#else
    return code == ST || code == (LD | MEM);
#endif
}

bool bsd_validate(const instruction *filter, uint32_t count)
{
    if (count == 0 || count > MOST_INSTRUCTIONS || (filter[count - 1].code & CLASS_BITS) != RET)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        if (!is_well_formed(&filter[i], count - i - 1))
            return false;
        if (uses_scratch(filter[i].code) && filter[i].k >= SCRATCH_SLOTS)
            return false;
    }
    return true;
}

static bool load(const uint8_t *packet, uint32_t length, uint64_t offset, uint32_t size,
                 uint32_t *value)
{
    if (offset + size > length)
        return false;
    *value = read_big_endian(packet + offset, size);
    return true;
}

uint32_t bsd_run(const instruction *filter, const uint8_t *packet, uint32_t length)
{
    uint32_t a = 0, x = 0, scratch[SCRATCH_SLOTS] = {0};
    for (const instruction *at = filter;; at++) {
        bool goes_on = true;
        switch (at->code) {
        case LD | ABS | WORD:
        case LD | ABS | HALF:
        case LD | ABS | BYTE:
            goes_on = load(packet, length, at->k, load_size(at), &a);
            break;
        case LD | IND | WORD:
        case LD | IND | HALF:
        case LD | IND | BYTE:
            goes_on = load(packet, length, (uint64_t)x + at->k, load_size(at), &a);
            break;
        case LDX | MSH | BYTE:
            goes_on = load(packet, length, at->k, 1, &x);
            x = (x & 0xf) * 4;
            break;
            /* clang-format off */
        case LD | IMM:     a = at->k; break;
        case LDX | IMM:    x = at->k; break;
        case LD | LEN:     a = length; break;
        case LDX | LEN:    x = length; break;
        case LD | MEM:     a = scratch[at->k]; break;
        case LDX | MEM:    x = scratch[at->k]; break;
        case ST:           scratch[at->k] = a; break;
        case STX:          scratch[at->k] = x; break;
        case MISC | TAX:   x = a; break;
        case MISC | TXA:   a = x; break;
        case RET:          return at->k;
        case RET | FROM_A: return a;
            /* clang-format on */
        default:
            if ((at->code & CLASS_BITS) == JMP)
                at += jump_distance(at, a, x);
            else
                goes_on = compute(at, &a, x);
        }
        if (!goes_on)
            return 0;
    }
}
