/* Two ordinary cmocka tests, each run on all 4,294,967,296 values of its input. */
#include <symexe/cmocka.h>

/* ZigZag coding, as in Protocol Buffers: 0, -1, 1, -2 become 0, 1, 2, 3. */
static uint32_t encode(int32_t n) { return (uint32_t)n << 1 ^ (n < 0 ? UINT32_MAX : 0); }
static int32_t decode(uint32_t code) { return (int32_t)(code >> 1 ^ -(code & 1)); }

/* A hash table marks its empty slots with 0xffffffff. */
static uint32_t hash(uint32_t key) { return (key ^ key >> 16) * 0x45d9f3b; }

static void decoding_undoes_encoding(void **state)
{
    (void)state;
    int32_t n = sx_any_i32("n");
    assert_int_equal(decode(encode(n)), n);
}

static void no_key_looks_empty(void **state)
{
    (void)state;
    assert_int_not_equal(hash(sx_any_u32("key")), 0xffffffff);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sx_cmocka_property(decoding_undoes_encoding),
        sx_cmocka_property(no_key_looks_empty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
