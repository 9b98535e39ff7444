/* Marks a function that has a model in the engine, so that its body serves only real calls. The
 * compiler must then neither inline it nor learn from that body. */
#ifndef SYMEXE_HARNESSES_MODELLED_H
#define SYMEXE_HARNESSES_MODELLED_H

#define MODELLED __attribute__((weak))

#endif
