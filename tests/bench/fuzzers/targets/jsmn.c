/* Debian's libjsmn-dev: a JSON tokenizer, in its strict mode. */
#include <stdint.h>

#define JSMN_STRICT
#define JSMN_PARENT_LINKS
#include <jsmn.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    jsmn_parser parser;
    jsmntok_t tokens[64];
    jsmn_init(&parser);
    jsmn_parse(&parser, (const char *)data, size, tokens, sizeof tokens / sizeof *tokens);
    return 0;
}
