/* A toy hash with no security, to replace with yours: four running sums, each of the one before.
 *
 * Arguments come in r25:r24, r23:r22 and r21:r20. r0, r18-r27, r30 and r31 are free; wrap any other in `save` and
 * `restore`, and leave r1 zero. Z holds the state, and X walks the message or the digest. */
#include <avr/io.h>

#include "cipherrig.inc"

#define carried r18
#define sum r19
#define length r24

/* void hash_init(uint8_t *state). The state holds junk before this. */
routine hash_init
    movw ZL, r24
    ldi sum, 1
    .rept 4
        st Z+, sum
    .endr
    ret
finish hash_init

/* void hash_update(uint8_t *state, const uint8_t *message, uint16_t length). Any number of times, with any length. */
routine hash_update
    movw ZL, r24
    movw XL, r22
    movw length, r20
    rjmp 2f
1:  ld carried, X+
    .irp i, 0, 1, 2, 3
        ldd sum, Z + \i
        add carried, sum
        std Z + \i, carried
    .endr
2:  sbiw length, 1
    brcc 1b
    ret
finish hash_update

/* void hash_final(uint8_t *state, uint8_t *digest) */
routine hash_final
    movw ZL, r24
    movw XL, r22
    .rept 4
        ld sum, Z+
        st X+, sum
    .endr
    ret
finish hash_final
