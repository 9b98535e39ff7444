/* Code with parts that no input reaches, and with branches that merge. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

int never_called(int x)
{
    if (x > 3)
        return x - 3;
    return x;
}

static int weight(uint8_t byte)
{
    int sum = 0;
    if (byte > 200) {
        sum += 2;
        if (byte < 100)
            sum += 100;
    } else {
        sum += 1;
    }
    return sum;
}

int sound(const uint8_t *data, size_t size)
{
    int sum = 0;
    for (size_t i = 0; i < size; i++)
        sum += weight(data[i]);
    if (size > 100)
        sum = never_called(sum);
    if (memcmp(data, "ok", 2) == 0)
        return -1;
    while (sum > 0 && data[0] == 7)
        sum--;
    return sum;
}

static int field(const uint8_t *data, size_t at)
{
    int value = data[at]; /* the fault */
    return value + 1;     /* after the fault */
}

int faulty(const uint8_t *data, size_t size)
{
    if (data[0] == 'X') /* the only fork */
        return field(data, size);
    return 0;
}
