/* The arrays of characters inside larger objects: members of structures, and rows. */
#ifndef NATIVE_IMAGE_MEMBERS_H
#define NATIVE_IMAGE_MEMBERS_H

#include "native/image/image.h"

typedef struct member_query {
    uint64_t code;        /* an instruction of the function whose types are searched */
    const char *variable; /* the object's name in that function or its unit; or NULL */
    uint64_t size;        /* of the object */
    uint64_t offset;      /* in it */
} member_query;

typedef struct {
    const char *name;
    interval offsets;   /* in the object; empty if no such array holds the offset */
    uint64_t enclosing; /* the size of the outermost structure or row that it lies in */
    /* It is by the variable's own type. Otherwise it is the smallest that any structure of the unit
     * would have there, if the object were an array of those. */
    bool is_certain;
} image_member;

image_member image_character_member(image *im, const member_query *query);

#endif
