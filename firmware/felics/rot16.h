/* rot16l1 to rot16l8 and rot16r1 to rot16r8. */
#ifndef CIPHERRIG_FELICS_ROT16_H
#define CIPHERRIG_FELICS_ROT16_H

#include "rotations.h"

CIPHERRIG_ROTATE_BY(16, l1, "lsl %A0\n rol %B0\n adc %A0, __zero_reg__")    /* 3 cycles */
CIPHERRIG_ROTATE_BY(16, r1, "bst %A0, 0\n lsr %B0\n ror %A0\n bld %B0, 7") /* 4 cycles */
CIPHERRIG_ROTATE_LEFT_IN_C(16, l8, 8)
CIPHERRIG_ROTATE_LEFT_IN_C(16, r8, 8)

/* Swaps the nibbles of each byte, then trades one nibble between the bytes. 7 cycles. */
#define CIPHERRIG_ROTATE_BY_NIBBLE(name, mask)                                                              \
    CIPHERRIG_ROTATION(16, name)                                                                            \
    {                                                                                                       \
        uint8_t t;                                                                                          \
        __asm__("swap %A0\n swap %B0\n mov %1, %A0\n eor %1, %B0\n andi %1, %2\n eor %A0, %1\n eor %B0, %1" \
                : "+r"(x), "=&d"(t) : "n"(mask));                                                           \
        return x;                                                                                           \
    }
CIPHERRIG_ROTATE_BY_NIBBLE(l4, 0x0f)
CIPHERRIG_ROTATE_BY_NIBBLE(r4, 0xf0)

CIPHERRIG_ROTATE_TWICE(16, l2, l1, l1)
CIPHERRIG_ROTATE_TWICE(16, l3, l2, l1)
CIPHERRIG_ROTATE_TWICE(16, l5, l4, l1)
CIPHERRIG_ROTATE_TWICE(16, l7, l8, r1)
CIPHERRIG_ROTATE_TWICE(16, l6, l7, r1)

CIPHERRIG_ROTATE_TWICE(16, r2, r1, r1)
CIPHERRIG_ROTATE_TWICE(16, r3, r4, l1)
CIPHERRIG_ROTATE_TWICE(16, r5, r4, r1)
CIPHERRIG_ROTATE_TWICE(16, r6, r8, l2)
CIPHERRIG_ROTATE_TWICE(16, r7, r8, l1)

#endif
