/* rot8l1 to rot8l4 and rot8r1 to rot8r4. */
#ifndef CIPHERRIG_FELICS_ROT8_H
#define CIPHERRIG_FELICS_ROT8_H

#include "rotations.h"

CIPHERRIG_ROTATE_BY(8, l1, "lsl %0\n adc %0, __zero_reg__")  /* 2 cycles */
CIPHERRIG_ROTATE_BY(8, r1, "bst %0, 0\n lsr %0\n bld %0, 7") /* 3 cycles */
CIPHERRIG_ROTATE_BY(8, l4, "swap %0")
CIPHERRIG_ROTATE_BY(8, r4, "swap %0")

CIPHERRIG_ROTATE_TWICE(8, l2, l1, l1)
CIPHERRIG_ROTATE_TWICE(8, l3, l4, r1)
CIPHERRIG_ROTATE_TWICE(8, r3, r4, l1)
CIPHERRIG_ROTATE_TWICE(8, r2, r3, l1)

#endif
