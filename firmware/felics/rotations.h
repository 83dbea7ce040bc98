/* What rot8.h, rot16.h and rot32.h share. Each builds its rotations from moves of whole bytes or nibbles and steps of
 * one bit. The steps are separate statements, as the compiler would misjudge the length of a .rept. */
#ifndef CIPHERRIG_FELICS_ROTATIONS_H
#define CIPHERRIG_FELICS_ROTATIONS_H

#include <stdint.h>

#define CIPHERRIG_ROTATION(bits, name) \
    static inline __attribute__((always_inline)) uint##bits##_t rot##bits##name(uint##bits##_t x)

#define CIPHERRIG_ROTATE_BY(bits, name, instructions) \
    CIPHERRIG_ROTATION(bits, name) { __asm__(instructions : "+r"(x)); return x; }

#define CIPHERRIG_ROTATE_TWICE(bits, name, first, second) \
    CIPHERRIG_ROTATION(bits, name) { return rot##bits##second(rot##bits##first(x)); }

/* For a compiler, a rotation by whole bytes is an idiom. */
#define CIPHERRIG_ROTATE_LEFT_IN_C(bits, name, places) \
    CIPHERRIG_ROTATION(bits, name) { return x << places | x >> (bits - places); }

#endif
