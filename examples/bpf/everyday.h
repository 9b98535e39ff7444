/* Filters that people really type, for Ethernet. */
#ifndef BPF_EVERYDAY_H
#define BPF_EVERYDAY_H

/* Ends with NULL. */
extern const char *const everyday_filters[];

#endif
