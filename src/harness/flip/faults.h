/* Solves for the checks that the seed passes. The answer is only a lead, since it heeds just some
 * of the path, so it is run on constants; that run reports the fault, with its call stack. */
#ifndef HARNESS_FLIP_FAULTS_H
#define HARNESS_FLIP_FAULTS_H

#include "harness/flip/relax.h"

/* ANSWER_POSSIBLE if the report has a new fault. The caller must look whether the context was
 * reset. */
answer faults_seek(flipper *f, request r);

/* Delivers the data of each fault in the report. */
void faults_deliver(flipper *f);

#endif
