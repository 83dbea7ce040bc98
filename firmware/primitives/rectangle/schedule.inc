/* RECTANGLE-128's key schedules, and the key additions that read them at Z.
 *
 * Write Lr and Hr for the low and high byte of row r of a round key, and ' for the next round. Then H3' = H0
 * and H1' = H2, as Bao, Luo and Lin noted, and also H0' = L3' ^ H1.
 *
 * In RAM a round has six bytes, H3 H1 L0 ~L1 L2 L3, and the last round's H0 H2 follow. It reads both ways.
 * The first round's H3, H1, L0, L1 and L3 are complemented once more, which both directions need.
 * In flash a round has five, L3 H2 L0 ~L1^1 L2, after three bytes that start the recurrences.
 *
 * The includer names the registers key_even (H0, then H3'), key_odd (H2, then H1') and key_old (H1).
 * It also defines expand_key, which makes and stores each round key after the first.
 */
#include "rectangle/round.inc"

SCHEDULE_BYTES = 6 * (ROUNDS + 1) + 2
FLASH_SCHEDULE_BYTES = 3 + 5 * (ROUNDS + 1)

/* Adds the next round key from RAM, and complements row 1. 13 cycles, and 8 a block. */
.macro add_key blocks
    add_byte \blocks, 3, 1, key_even
    com key_odd
    add_byte \blocks, 1, 1, key_odd
    .irp row, 0, 1, 2, 3
        ld r0, Z+
        add_byte \blocks, \row, 0, r0
    .endr
    ld key_even, Z+
    add_byte \blocks, 0, 1, key_even
    ld key_odd, Z+
    add_byte \blocks, 2, 1, key_odd
.endm

/* Adds the round key before Z, and complements rows 0 and 1. 14 cycles, and 9 a block. */
.macro add_key_backwards blocks
    add_byte \blocks, 2, 1, key_odd
    com key_even
    add_byte \blocks, 0, 1, key_even
    .irp row, 3, 2, 1, 0
        ld r0, -Z
        .if \row == 0
            com r0
        .endif
        add_byte \blocks, \row, 0, r0
    .endr
    ld key_odd, -Z
    add_byte \blocks, 1, 1, key_odd
    ld key_even, -Z
    add_byte \blocks, 3, 1, key_even
    com a1 + 1
    .if \blocks == 2
        com b1 + 1
    .endif
.endm

/* Adds the next round key from flash, and complements row 1. 18 cycles, and 8 a block. */
.macro add_flash_key blocks
    add_byte \blocks, 3, 1, key_even
    lpm key_even, Z+
    add_byte \blocks, 3, 0, key_even
    eor key_even, key_old
    add_byte \blocks, 0, 1, key_even
    mov key_old, key_odd
    add_rest_of_flash_key \blocks
.endm

/* Its part that does not depend on row 3's key. 13 cycles, and 5 a block. */
.macro add_rest_of_flash_key blocks
    com key_odd
    add_byte \blocks, 1, 1, key_odd
    lpm key_odd, Z+
    add_byte \blocks, 2, 1, key_odd
    .irp row, 0, 1, 2
        lpm r0, Z+
        add_byte \blocks, \row, 0, r0
    .endr
.endm

#define SETUP_SAVED r2, r3, r4, r5, r6, r7, r8, r9, r16, r17
constant = 16
one = 17
carried = 26

/* Loads the four 32-bit key rows, low byte first. It names them anew, as expand_key may rename them. */
.macro load_key
    w0 = 2
    w1 = 6
    w2 = 18
    w3 = 22
    movw r30, r24
    movw r26, r22
    .irp word, w0, w1, w2, w3
        .irp byte, 3, 2, 1, 0
            ld \word + \byte, X+
        .endr
    .endr
.endm

/* A step of the key schedule, but for its constant. The new rows are w1, w2, w3 and w0, and the lowest
 * byte of w1 is complemented. 27 cycles. */
.macro mix_key_rows
    com w0
    com w3
    mov carried, w2
    com carried
    mov w2, w1
    sbox 1, w0, w1, carried, w3, w2
    eor w1, w0 + 3
    com w0
    com w2
    com w3
    .irp byte, 1, 2, 3
        eor w1 + \byte, w0 + \byte - 1
    .endr
    .irp byte, 0, 1, 2, 3
        eor w3 + \byte, w2 + (\byte ^ 2)
    .endr
.endm

.macro start_constants
    ldi constant, 1
    ldi one, 1
.endm

/* A whole step for a loop, which also steps the round constant. 44 cycles. */
.macro update_key
    mix_key_rows
    com w1
    .irp half, 0, 2
        movw carried, w0 + \half
        movw w0 + \half, w1 + \half
        movw w1 + \half, w2 + \half
        movw w2 + \half, w3 + \half
        movw w3 + \half, carried
    .endr
    eor w0, constant
    lsl constant
    sbrc constant, 5
    subi constant, 0x1f                 /* Moves bit 5 to bit 0. */
    sbrc constant, 3
    eor constant, one
.endm

/* The constant after the last one used. */
END_CONSTANT = 0x1a

/* Stores a byte complemented. 4 cycles. */
.macro store_not register
    mov r0, \register
    com r0
    st Z+, r0
.endm

/* 14 cycles. */
.macro store_round_key
    st Z+, w3 + 1
    st Z+, w1 + 1
    st Z+, w0
    store_not w1
    st Z+, w2
    st Z+, w3
.endm

routine cipher_setup
    save SETUP_SAVED
    load_key
    store_not w3+1
    store_not w1+1
    store_not w0
    st Z+, w1
    st Z+, w2
    store_not w3
    expand_key
    st Z+, w0 + 1
    st Z+, w2 + 1
    restore SETUP_SAVED
    ret
finish cipher_setup

/* XORs a mask into bytes at Z. */
.macro flip mask, offsets:vararg
    ldi carried, \mask
    .irp offset, \offsets
        ldd r0, Z + \offset
        eor r0, carried
        std Z + \offset, r0
    .endr
.endm

/* The first and last round keys also take the state into and out of its complemented form, but for the
 * bytes that feed the recurrences: CTR complements those. */
routine cipher_setup_flash
    save SETUP_SAVED
    load_key
    start_constants
    st Z+, w3 + 1
    mov r0, w0 + 1
    eor r0, w3
    st Z+, r0
    st Z+, w1 + 1
    rjmp 2f
1:  update_key
2:  st Z+, w3
    st Z+, w2 + 1
    st Z+, w0
    ldi carried, 0xfe
    eor carried, w1
    st Z+, carried
    st Z+, w2
    cpi constant, END_CONSTANT
    brne 1b
    sbiw r30, 5
    flip 0xff, 0, 1, 2, 4
    subi r30, lo8(FLASH_SCHEDULE_BYTES - 5)
    sbci r31, hi8(FLASH_SCHEDULE_BYTES - 5)
    flip 0xff, 0, 1, 3, 5, 7
    flip 0xfe, 6
    restore SETUP_SAVED
    ret
finish cipher_setup_flash
