/* cJSON: the digest covers the tree and where parsing ended. */
#include <cjson/cJSON.h>

#include "parser.h"

static uint64_t digest_items(uint64_t digest, const cJSON *item)
{
    for (; item; item = item->next) {
        uint64_t bits;
        memcpy(&bits, &item->valuedouble, sizeof bits);
        digest = digest_number(digest_number(digest, (uint64_t)item->type), bits);
        digest = digest_string(digest_string(digest, item->string), item->valuestring);
        digest = digest_items(digest, item->child);
    }
    return digest_number(digest, 0);
}

static uint64_t digest_json(const char *text, size_t size)
{
    const char *end = text;
    cJSON *tree = cJSON_ParseWithLengthOpts(text, size, &end, 0);
    uint64_t digest = digest_items((uint64_t)(end - text), tree);
    cJSON_Delete(tree);
    return digest;
}

const parser chosen_parser = {"cJSON", "libcjson", digest_json};
