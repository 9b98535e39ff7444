/* Turns on glibc's extensions. It must be a file's first include. */
#ifndef NATIVE_IMAGE_GNU_H
#define NATIVE_IMAGE_GNU_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#endif

#endif
