/* A re-creation of the BSD packet filter, not BSD's code. Unless CORRECTED is defined, it has the
 * defect that EXE found: the validator forgets the scratch slots of STX and LDX MEM. */
#ifndef BSD_FILTER_H
#define BSD_FILTER_H

#include "classic_bpf.h"

bool bsd_validate(const instruction *filter, uint32_t count);

/* Runs a valid filter. Returns how many bytes of the packet to keep. */
uint32_t bsd_run(const instruction *filter, const uint8_t *packet, uint32_t length);

#endif
