#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for libpcap's types */
#include "replay_targets.h"

#include <stdlib.h>
#include <string.h>

static inline void require(int holds)
{
    if (!holds)
        abort();
}

static inline size_t copy_text(uint8_t *seed, const char *text)
{
    return (size_t)(stpcpy((char *)seed, text) - (char *)seed);
}

#if defined(HAVE_ZLIB) || defined(HAVE_BZ2)
enum { PROSE_BYTES = 1500 };

static void write_prose(char text[PROSE_BYTES])
{
    static const char *const words[] = {"the ", "path ", "forks ", "on ", "a ", "byte\n", "of "};
    uint32_t state = 1;
    for (size_t used = 0; used < PROSE_BYTES;) {
        state = state * 1664525 + 1013904223;
        for (const char *c = words[(state >> 16) % 7]; *c && used < PROSE_BYTES; c++)
            text[used++] = *c;
    }
}
#endif

#ifdef HAVE_ZLIB
#include <zlib.h>

static int inflate_data(const uint8_t *data, size_t size)
{
    Bytef text[PROSE_BYTES];
    uLongf length = sizeof text;
    require(uncompress(text, &length, data, size) == Z_OK);
    return 0;
}

static size_t make_deflated(uint8_t *seed)
{
    char text[PROSE_BYTES];
    uLongf size = MOST_SEED_BYTES;
    write_prose(text);
    require(compress(seed, &size, (const Bytef *)text, sizeof text) == Z_OK);
    return size;
}
#endif

#ifdef HAVE_BZ2
#include <bzlib.h>

static int expand_bzip2(const uint8_t *data, size_t size)
{
    char text[PROSE_BYTES + 1];
    unsigned length = sizeof text;
    require(BZ2_bzBuffToBuffDecompress(text, &length, (char *)data, (unsigned)size, 0, 0) == BZ_OK);
    return 0;
}

static size_t make_bzip2(uint8_t *seed)
{
    char text[PROSE_BYTES];
    unsigned size = MOST_SEED_BYTES;
    write_prose(text);
    require(BZ2_bzBuffToBuffCompress((char *)seed, &size, text, sizeof text, 1, 0, 0) == BZ_OK);
    return size;
}
#endif

#ifdef HAVE_EXPAT
#include <expat.h>

static int parse_xml(const uint8_t *data, size_t size)
{
    XML_Parser parser = XML_ParserCreateNS(NULL, '|');
    require(XML_Parse(parser, (const char *)data, (int)size, 1) == XML_STATUS_OK);
    XML_ParserFree(parser);
    return 0;
}

static size_t make_xml(uint8_t *seed)
{
    return copy_text(seed, "<?xml version='1.0' encoding='UTF-8'?>\n"
                           "<!DOCTYPE shelf [<!ENTITY press 'The Corner Press'>\n"
                           "<!ATTLIST book lent (yes|no) 'no'>]>\n"
                           "<shelf xmlns='urn:shelf' xmlns:p='urn:price'>\n"
                           "  <!-- two books -->\n"
                           "  <book id='1' p:cost='12.50'><title>Paths &amp; Forks</title>\n"
                           "    <by>&press;</by></book>\n"
                           "  <book id='2' lent='yes'><![CDATA[a < b]]>&#x41;<?note old?></book>\n"
                           "</shelf>\n");
}
#endif

#ifdef HAVE_CJSON
#include <cjson/cJSON.h>

static int reprint_json(const uint8_t *data, size_t size)
{
    cJSON *parsed = cJSON_ParseWithLength((const char *)data, size);
    char *text = cJSON_PrintUnformatted(parsed);
    require(text != NULL);
    free(text);
    cJSON_Delete(parsed);
    return 0;
}

static size_t make_json(uint8_t *seed)
{
    return copy_text(seed,
                     "{\"name\": \"corner \\u00e9\\n\", \"open\": true, \"owner\": null,\n"
                     " \"books\": [{\"id\": 1, \"title\": \"Paths and Forks\", \"cost\": 12.5},\n"
                     "           {\"id\": 2, \"tags\": [\"old\", \"lent\"], \"pages\": 320}],\n"
                     " \"hours\": [[9, 17], [10, 14], []]}");
}
#endif

#ifdef HAVE_PCAP
#include <pcap/pcap.h>

static int compile_filter(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    pcap_t *capture = pcap_open_dead(DLT_EN10MB, UINT16_MAX);
    struct bpf_program program;
    require(pcap_compile(capture, &program, text, 1, PCAP_NETMASK_UNKNOWN) == 0);
    pcap_freecode(&program);
    pcap_close(capture);
    free(text);
    return 0;
}

static size_t make_filter(uint8_t *seed)
{
    return copy_text(seed, "ip and tcp[13] & 2 != 0 and greater 60");
}
#endif

const replay_target replay_targets[] = {
#ifdef HAVE_ZLIB
    {"zlib", inflate_data, make_deflated},
#endif
#ifdef HAVE_BZ2
    {"bzip2", expand_bzip2, make_bzip2},
#endif
#ifdef HAVE_EXPAT
    {"expat", parse_xml, make_xml},
#endif
#ifdef HAVE_CJSON
    {"cJSON", reprint_json, make_json},
#endif
#ifdef HAVE_PCAP
    {"libpcap", compile_filter, make_filter},
#endif
    {NULL, NULL, NULL},
};
