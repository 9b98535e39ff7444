/* Fuzz targets for the engine to execute. Each returns a number that tells its way. */
#ifndef TESTS_FUZZERS_SUBJECTS_H
#define TESTS_FUZZERS_SUBJECTS_H

#include <stddef.h>
#include <stdint.h>

enum { PHRASE_BYTES = 40, SWITCH_CASES = 8 };

int has_magic(const uint8_t *data, size_t size);        /* 1: the word at 4 is 0xc0de0042 */
int is_long(const uint8_t *data, size_t size);          /* 1: 5,000 bytes or more */
int is_short(const uint8_t *data, size_t size);         /* 1: under 10 bytes */
int shares_a_gate(const uint8_t *data, size_t size);    /* 1: only if the first byte is not 0 */
int counts_marks(const uint8_t *data, size_t size);     /* how many bytes are '!' */
int matches_phrase(const uint8_t *data, size_t size);   /* the length of the match */
int switches(const uint8_t *data, size_t size);         /* the case, from 1 */
int follows_offset(const uint8_t *data, size_t size);   /* 1: the first byte points at an 'X' */
int has_checksum(const uint8_t *data, size_t size);     /* 1: it is right; 2: and the tag is too */
int has_remainder(const uint8_t *data, size_t size);    /* 1: six digits, 77 modulo 1009 */
int lies_on_a_circle(const uint8_t *data, size_t size); /* 1: two doubles do, and are over 1 */
int divides(const uint8_t *data, size_t size);          /* faults if the first byte is 7 */
int reads_the_clock(const uint8_t *data, size_t size);  /* 1: the first byte is 'T' */
int never_returns(const uint8_t *data, size_t size);    /* unless the first byte is 'Q' */
int needs_a_preimage(const uint8_t *data, size_t size); /* 1: the byte after it is 'Z' */

/* These have the word GATE behind what makes a trace hard. */
int checks_crc(const uint8_t *data, size_t size);
int walks_records(const uint8_t *data, size_t size);
int decodes_prefixes(const uint8_t *data, size_t size);
int salts_a_hash(const uint8_t *data, size_t size);

int knows_keywords(const uint8_t *data, size_t size);
int compares_keywords_itself(const uint8_t *data, size_t size); /* 1 to 3: it begins with one */
int validates_first(const uint8_t *data, size_t size);
int classifies(const uint8_t *data, size_t size);
int has_two_gates(const uint8_t *data, size_t size);
int trusts_its_size(const uint8_t *data, size_t size);
int trusts_an_index(const uint8_t *data, size_t size);
int guards_an_index(const uint8_t *data, size_t size);
int makes_a_system_call(const uint8_t *data, size_t size);

enum { GEOMETRY_BYTES = 60 };
int checks_its_geometry(const uint8_t *data, size_t size);  /* 2: valid, with a depth of 4 */
int has_a_tag_and_a_body(const uint8_t *data, size_t size); /* how much of "OK" it starts with */

uint32_t crc_of(const uint8_t *data, size_t size);
void make_crc_table(void);

#endif
