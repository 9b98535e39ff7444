/* expat: the digest covers the events, the error and where parsing ended. */
#include <expat.h>

#include "parser.h"

static void on_start(void *user, const char *name, const char **attributes)
{
    uint64_t *digest = user;
    *digest = digest_string(*digest, name);
    for (; *attributes; attributes++)
        *digest = digest_string(*digest, *attributes);
}

static void on_end(void *user, const char *name)
{
    uint64_t *digest = user;
    *digest = digest_string(digest_number(*digest, '/'), name);
}

static void on_other(void *user, const char *text, int size)
{
    uint64_t *digest = user;
    *digest = digest_bytes(*digest, text, (size_t)size);
}

static uint64_t digest_xml(const char *text, size_t size)
{
    uint64_t digest = 0;
    XML_Parser xml = XML_ParserCreate(NULL);
    if (!xml)
        return digest;
    /* Otherwise expat draws a random salt, which would be one more input. */
    XML_SetHashSalt(xml, 1);
    XML_SetUserData(xml, &digest);
    XML_SetElementHandler(xml, on_start, on_end);
    XML_SetDefaultHandlerExpand(xml, on_other);
    XML_Parse(xml, text, (int)size, XML_TRUE);
    digest = digest_number(digest, XML_GetErrorCode(xml));
    digest = digest_number(digest, (uint64_t)XML_GetCurrentByteIndex(xml));
    XML_ParserFree(xml);
    return digest;
}

const parser chosen_parser = {"expat", "libexpat", digest_xml};
