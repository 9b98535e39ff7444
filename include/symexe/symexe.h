/* libsymexe: symbolic execution as a C library. This header includes all but cmocka.h. */
#ifndef SYMEXE_SYMEXE_H
#define SYMEXE_SYMEXE_H

#include <symexe/check.h>
#include <symexe/context.h>
#include <symexe/contract.h>
#include <symexe/equivalence.h>
#include <symexe/explore.h>
#include <symexe/expr.h>
#include <symexe/floating.h>
#include <symexe/fuzz.h>
#include <symexe/input.h>
#include <symexe/memory.h>
#include <symexe/native.h>
#include <symexe/path.h>
#include <symexe/property.h>
#include <symexe/report.h>
#include <symexe/test.h>

#endif
