/* A toy cipher with no security, to replace with yours. A round adds each byte's left neighbour to it, swaps its
 * nibbles and XORs a key byte in. Only cipher_setup and cipher_encrypt are required.
 *
 * Arguments come in r25:r24 and r23:r22. r0, r18-r27, r30 and r31 are free; wrap any other in `save` and `restore`,
 * and leave r1 zero. X walks the block or the key, and Z the schedule. */
#include <avr/io.h>

#include "cipherrig.inc"

#define BLOCK_BYTES 8
#define ROUNDS 4

#define round r18
#define byte r19
#define left r20
#define round_key r21

/* void cipher_setup(uint8_t *schedule, const uint8_t *key) */
routine cipher_setup
    movw ZL, r24
    clr round
1:  movw XL, r22
    .rept BLOCK_BYTES
        ld byte, X+
        add byte, round
        st Z+, byte
    .endr
    inc round
    cpi round, ROUNDS
    brne 1b
    ret
finish cipher_setup

/* `load` is ld for round keys in RAM, or lpm for round keys in flash. */
.macro encrypt load
    movw ZL, r24
    ldd left, Z + BLOCK_BYTES - 1
    movw ZL, r22
    ldi round, ROUNDS
1:  movw XL, r24
    .rept BLOCK_BYTES
        ld byte, X
        add left, byte
        swap left
        \load round_key, Z+
        eor left, round_key
        st X+, left
    .endr
    dec round
    brne 1b
    ret
.endm

/* void cipher_encrypt(uint8_t *block, const uint8_t *schedule) */
routine cipher_encrypt
    encrypt ld
finish cipher_encrypt

/* The same for the ctr scenario, whose round keys are in flash. */
routine cipher_encrypt_flash
    encrypt lpm
finish cipher_encrypt_flash

/* void cipher_decrypt(uint8_t *block, const uint8_t *schedule). Here Z holds the block, and X walks the schedule. */
routine cipher_decrypt
    movw ZL, r24
    movw XL, r22
    adiw XL, ROUNDS * BLOCK_BYTES
    ldi round, ROUNDS
    ldd byte, Z + BLOCK_BYTES - 1
1:  .irp i, 7, 6, 5, 4, 3, 2, 1, 0
        ld round_key, -X
        eor byte, round_key
        swap byte
        ldd left, Z + (\i + BLOCK_BYTES - 1) % BLOCK_BYTES
        sub byte, left
        std Z + \i, byte
        mov byte, left
    .endr
    dec round
    brne 1b
    ret
finish cipher_decrypt
