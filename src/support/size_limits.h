/* The sizes that several layers must agree on. docs/limits.md states them. */
#ifndef SUPPORT_SIZE_LIMITS_H
#define SUPPORT_SIZE_LIMITS_H

enum {
    LONGEST_NAME = 1023,     /* of an input, an object or a fault's kind */
    LARGEST_INPUT = 1 << 30, /* all the bytes of one test case */
};

#endif
