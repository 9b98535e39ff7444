/* AES, SHA and the carry-less product, as formulas: FIPS 197 and FIPS 180 define the steps. */
#include "native/x86_64/formulas.h"
#include "native/x86_64/instructions/rules.h"
#include "native/x86_64/instructions/vector.h"

/* ---- AES. The state is four columns of four bytes. ---- */

/* The bits of a rule's variant. */
enum { INVERSE = 1, LAST_ROUND = 2 };

enum { STATE_BYTES = 16 };

#define BYTES(eight)                                                                               \
    {                                                                                              \
        eight, TERM_NONE, TERM_NONE                                                                \
    }

/* The S-box and its inverse, the lowest byte first. */
static const value s_boxes[2][256 / WORD_BYTES] = {
    {
        BYTES(0xc56f6bf27b777c63), BYTES(0x76abd7fe2b670130), BYTES(0xf04759fa7dc982ca),
        BYTES(0xc072a49cafa2d4ad), BYTES(0xccf73f362693fdb7), BYTES(0x1531d871f1e5a534),
        BYTES(0x9a059618c323c704), BYTES(0x75b227ebe2801207), BYTES(0xa05a6e1b1a2c8309),
        BYTES(0x842fe329b3d63b52), BYTES(0x5bb1fc20ed00d153), BYTES(0xcf584c4a39becb6a),
        BYTES(0x85334d43fbaaefd0), BYTES(0xa89f3c507f02f945), BYTES(0xf5389d928f40a351),
        BYTES(0xd2f3ff1021dab6bc), BYTES(0x1744975fec130ccd), BYTES(0x73195d643d7ea7c4),
        BYTES(0x88902a22dc4f8160), BYTES(0xdb0b5ede14b8ee46), BYTES(0x5c2406490a3a32e0),
        BYTES(0x79e4959162acd3c2), BYTES(0xa94ed58d6d37c8e7), BYTES(0x08ae7a65eaf4566c),
        BYTES(0xc6b4a61c2e2578ba), BYTES(0x8a8bbd4b1f74dde8), BYTES(0x0ef6034866b53e70),
        BYTES(0x9e1dc186b9573561), BYTES(0x948ed9691198f8e1), BYTES(0xdf2855cee9871e9b),
        BYTES(0x6842e6bf0d89a18c), BYTES(0x16bb54b00f2d9941),
    },
    {
        BYTES(0x38a53630d56a0952), BYTES(0xfbd7f3819ea340bf), BYTES(0x87ff2f9b8239e37c),
        BYTES(0xcbe9dec444438e34), BYTES(0x3d23c2a632947b54), BYTES(0x4ec3fa420b954cee),
        BYTES(0xb224d92866a12e08), BYTES(0x25d18b6d49a25b76), BYTES(0x1698688664f6f872),
        BYTES(0x92b6655dcc5ca4d4), BYTES(0xdab9edfd5048706c), BYTES(0x849d8da75746155e),
        BYTES(0x0ad3bc8c00abd890), BYTES(0x0645b3b80558e4f7), BYTES(0x020f3fca8f1e2cd0),
        BYTES(0x6b8a130103bdafc1), BYTES(0xeadc674f4111913a), BYTES(0x73e6b4f0cecff297),
        BYTES(0x8535ade72274ac96), BYTES(0x6edf751ce837f9e2), BYTES(0x89c5291d711af147),
        BYTES(0x1bbe18aa0e62b76f), BYTES(0x2079d2c64b3e56fc), BYTES(0xf45acd78fec0db9a),
        BYTES(0x31c7078833a8dd1f), BYTES(0x5fec8027591012b1), BYTES(0x0d4ab519a97f5160),
        BYTES(0xef9cc9939f7ae52d), BYTES(0xb0f52aae4d3be0a0), BYTES(0x619953833cbbebc8),
        BYTES(0x26d677ba7e042b17), BYTES(0x7d0c2155631469e1),
    },
};

static value substituted(term_pool *pool, bool inverse, const xmm *state, unsigned index)
{
    return lane_chosen_by(pool, s_boxes[inverse], 8, lane_get(pool, state, 8, index), 8);
}

static value byte_sum(term_pool *pool, value a, value b)
{
    return value_binary(pool, OP_XOR, 8, a, b);
}

/* Times x, in AES's field. */
static value doubled(term_pool *pool, value byte)
{
    value reduction = value_ite(pool, 8, bit_at(pool, byte, 7), constant(0x1b), constant(0));
    return byte_sum(pool, value_binary(pool, OP_SHL, 8, byte, constant(1)), reduction);
}

/* The inverse is a product with 4x^2 + 5, and then the same mixing. */
static void mix_column(term_pool *pool, bool inverse, value *column)
{
    for (unsigned row = 0; inverse && row < 2; row++) {
        value extra = doubled(pool, doubled(pool, byte_sum(pool, column[row], column[row + 2])));
        column[row] = byte_sum(pool, column[row], extra);
        column[row + 2] = byte_sum(pool, column[row + 2], extra);
    }
    value first = column[0], all = first;
    for (unsigned row = 1; row < 4; row++)
        all = byte_sum(pool, all, column[row]);
    for (unsigned row = 0; row < 4; row++) {
        value pair = doubled(pool, byte_sum(pool, column[row], row < 3 ? column[row + 1] : first));
        column[row] = byte_sum(pool, byte_sum(pool, column[row], all), pair);
    }
}

static void aes_round(machine *m, const instruction *self)
{
    term_pool *pool = m->pool;
    bool inverse = self->variant & INVERSE;
    xmm state = read_xmm(m, self, 0), key = read_xmm(m, self, 1);
    value bytes[STATE_BYTES];
    /* Row r moves by r columns, which is 4r bytes. */
    for (unsigned i = 0; i < STATE_BYTES; i++)
        bytes[i] = substituted(pool, inverse, &state, i * (inverse ? 13 : 5) % STATE_BYTES);
    for (unsigned i = 0; i < STATE_BYTES && !(self->variant & LAST_ROUND); i += 4)
        mix_column(pool, inverse, &bytes[i]);
    for (unsigned i = 0; i < STATE_BYTES; i++)
        bytes[i] = byte_sum(pool, bytes[i], lane_get(pool, &key, 8, i));
    write_lanes(m, self, 8, bytes);
}

static void aes_unmix(machine *m, const instruction *self)
{
    xmm key = read_xmm(m, self, 1);
    value bytes[STATE_BYTES];
    for (unsigned i = 0; i < STATE_BYTES; i++)
        bytes[i] = lane_get(m->pool, &key, 8, i);
    for (unsigned i = 0; i < STATE_BYTES; i += 4)
        mix_column(m->pool, true, &bytes[i]);
    write_lanes(m, self, 8, bytes);
}

/* Each odd column is substituted, and comes once as it is and once rotated, plus the constant. */
static void aes_assist_key(machine *m, const instruction *self)
{
    xmm key = read_xmm(m, self, 1);
    value bytes[STATE_BYTES];
    for (unsigned at = 0; at < STATE_BYTES; at += 8) {
        for (unsigned row = 0; row < 4; row++)
            bytes[at + row] = bytes[at + 4 + (row + 3) % 4] =
                substituted(m->pool, false, &key, at + 4 + row);
        bytes[at + 4] = byte_sum(m->pool, bytes[at + 4], constant((uint8_t)self->immediate));
    }
    write_lanes(m, self, 8, bytes);
}

/* ---- The carry-less product ---- */

static void multiply_without_carries(machine *m, const instruction *self)
{
    term_pool *pool = m->pool;
    value a = untagged(read_xmm(m, self, 0).halves[self->immediate & 1]);
    value b = untagged(read_xmm(m, self, 1).halves[self->immediate >> 4 & 1]);
    /* A constant factor picks the shifts, and the product is then plainly linear in the other. */
    value shifted = is_constant(a) ? b : a, picker = is_constant(a) ? a : b;
    xmm product = {0};
    for (unsigned i = 0; i < 64; i++) {
        value picked = bit_at(pool, picker, i);
        if (is_constant(picked) && !picked.bits)
            continue;
        value row = value_ite(pool, 64, picked, shifted, constant(0));
        product.halves[0] = value_binary(pool, OP_XOR, 64, product.halves[0],
                                         value_binary(pool, OP_SHL, 64, row, constant(i)));
        product.halves[1] = value_binary(pool, OP_XOR, 64, product.halves[1],
                                         value_binary(pool, OP_LSHR, 64, row, constant(64 - i)));
    }
    write_xmm(m, self, product);
}

/* ---- SHA, on words of 32 bits ---- */

static value sum(term_pool *pool, value a, value b) { return value_binary(pool, OP_ADD, 32, a, b); }
static value differing(term_pool *pool, value a, value b)
{
    return value_binary(pool, OP_XOR, 32, a, b);
}

static value parity(term_pool *pool, value a, value b, value c)
{
    return differing(pool, differing(pool, a, b), c);
}

static value choice(term_pool *pool, value chooser, value then, value otherwise)
{
    value changes = value_binary(pool, OP_AND, 32, chooser, differing(pool, then, otherwise));
    return differing(pool, changes, otherwise);
}

static value majority(term_pool *pool, value a, value b, value c)
{
    return choice(pool, differing(pool, a, b), c, b);
}

static value rotated_right(term_pool *pool, value x, unsigned count)
{
    value low = value_extract(pool, x, 0, count);
    return value_concat(pool, low, count, value_extract(pool, x, count, 32 - count), 32 - count);
}

static value rotated_left(term_pool *pool, value x, unsigned count)
{
    return rotated_right(pool, x, 32 - count);
}

/* The target's four words, then the source's. SHA-1 counts each four from the top. */
typedef enum { FROM_BOTTOM = 0, FROM_TOP = 3 } word_order;

static void read_words(machine *m, const instruction *self, word_order order, value words[8])
{
    ymm both = {.parts = {read_xmm(m, self, 0), read_xmm(m, self, 1)}};
    for (unsigned i = 0; i < 8; i++)
        words[i] = lane_of_words(m->pool, both.words, 32, i ^ order);
}

static void write_from_top(machine *m, const instruction *self, const value *words)
{
    write_lanes(m, self, 32, (value[]){words[3], words[2], words[1], words[0]});
}

/* The first word of the message has had e added to it. */
static void sha1_rounds(machine *m, const instruction *self)
{
    static const uint32_t constants[] = {0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6};
    term_pool *pool = m->pool;
    unsigned stage = self->immediate & 3;
    value w[8];
    read_words(m, self, FROM_TOP, w);
    value a = w[0], b = w[1], c = w[2], d = w[3], e = constant(0);
    for (unsigned i = 0; i < 4; i++) {
        value mixed = (stage == 0 ? choice : stage == 2 ? majority : parity)(pool, b, c, d);
        value next = sum(pool, sum(pool, rotated_left(pool, a, 5), mixed), sum(pool, e, w[4 + i]));
        e = d;
        d = c;
        c = rotated_left(pool, b, 30);
        b = a;
        a = sum(pool, next, constant(constants[stage]));
    }
    write_from_top(m, self, (value[]){a, b, c, d});
}

static void sha1_next_e(machine *m, const instruction *self)
{
    value w[8];
    read_words(m, self, FROM_TOP, w);
    w[4] = sum(m->pool, w[4], rotated_left(m->pool, w[0], 30));
    write_from_top(m, self, w + 4);
}

static void sha1_begin_message(machine *m, const instruction *self)
{
    value w[8];
    read_words(m, self, FROM_TOP, w);
    for (unsigned i = 0; i < 4; i++)
        w[i] = differing(m->pool, w[i], w[i + 2]);
    write_from_top(m, self, w);
}

static void sha1_end_message(machine *m, const instruction *self)
{
    value w[8];
    read_words(m, self, FROM_TOP, w);
    for (unsigned i = 0; i < 4; i++)
        w[i] = rotated_left(m->pool, differing(m->pool, w[i], w[(i + 5) % 8]), 1);
    write_from_top(m, self, w);
}

static value big_sigma(term_pool *pool, value x, unsigned first, unsigned second, unsigned third)
{
    value one = rotated_right(pool, x, first), other = rotated_right(pool, x, second);
    return parity(pool, one, other, rotated_right(pool, x, third));
}

static value small_sigma(term_pool *pool, value x, unsigned first, unsigned second, unsigned shift)
{
    value one = rotated_right(pool, x, first), other = rotated_right(pool, x, second);
    return parity(pool, one, other, value_binary(pool, OP_LSHR, 32, x, constant(shift)));
}

/* xmm0 has two words of the message, each with its round's constant added. */
static void sha256_rounds(machine *m, const instruction *self)
{
    term_pool *pool = m->pool;
    xmm message = xmm_register(m, 0);
    value w[8];
    read_words(m, self, FROM_TOP, w);
    value a = w[4], b = w[5], c = w[0], d = w[1], e = w[6], f = w[7], g = w[2], h = w[3];
    for (unsigned i = 0; i < 2; i++) {
        value first = sum(pool, h, big_sigma(pool, e, 6, 11, 25));
        first = sum(pool, first, choice(pool, e, f, g));
        first = sum(pool, first, lane_get(pool, &message, 32, i));
        value second = big_sigma(pool, a, 2, 13, 22);
        second = sum(pool, second, majority(pool, a, b, c));
        h = g;
        g = f;
        f = e;
        e = sum(pool, d, first);
        d = c;
        c = b;
        b = a;
        a = sum(pool, first, second);
    }
    write_from_top(m, self, (value[]){a, b, e, f});
}

static void sha256_begin_message(machine *m, const instruction *self)
{
    value w[8];
    read_words(m, self, FROM_BOTTOM, w);
    for (unsigned i = 0; i < 4; i++)
        w[i] = sum(m->pool, w[i], small_sigma(m->pool, w[i + 1], 7, 18, 3));
    write_lanes(m, self, 32, w);
}

static void sha256_end_message(machine *m, const instruction *self)
{
    value w[8];
    read_words(m, self, FROM_BOTTOM, w);
    for (unsigned i = 0; i < 4; i++)
        w[i] = sum(m->pool, w[i], small_sigma(m->pool, w[(i + 6) % 8], 17, 19, 10));
    write_lanes(m, self, 32, w);
}

const instruction_rule cryptography_instructions[] = {
    RULE(AESENC, aes_round, 0),
    RULE(AESENCLAST, aes_round, LAST_ROUND),
    RULE(AESDEC, aes_round, INVERSE),
    RULE(AESDECLAST, aes_round, INVERSE | LAST_ROUND),
    RULE(AESIMC, aes_unmix),
    RULE(AESKEYGENASSIST, aes_assist_key),
    RULE(PCLMULQDQ, multiply_without_carries),
    RULE(SHA1RNDS4, sha1_rounds),
    RULE(SHA1NEXTE, sha1_next_e),
    RULE(SHA1MSG1, sha1_begin_message),
    RULE(SHA1MSG2, sha1_end_message),
    RULE(SHA256RNDS2, sha256_rounds),
    RULE(SHA256MSG1, sha256_begin_message),
    RULE(SHA256MSG2, sha256_end_message),
    END_OF_RULES,
};
