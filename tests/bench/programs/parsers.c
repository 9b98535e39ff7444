/* Debian's parsers, each on any input of one size. */
#include <cjson/cJSON.h>
#include <expat.h>
#include <jsmn.h>
#include <stdint.h>

int jsmn(const uint8_t *data, size_t size)
{
    jsmn_parser parser;
    jsmntok_t tokens[32];
    jsmn_init(&parser);
    return jsmn_parse(&parser, (const char *)data, size, tokens, sizeof tokens / sizeof *tokens);
}

int cjson(const uint8_t *data, size_t size)
{
    cJSON_Delete(cJSON_ParseWithLength((const char *)data, size));
    return 0;
}

int expat(const uint8_t *data, size_t size)
{
    XML_Parser parser = XML_ParserCreate(NULL);
    XML_SetHashSalt(parser, 1);
    XML_Parse(parser, (const char *)data, (int)size, XML_TRUE);
    XML_ParserFree(parser);
    return 0;
}
