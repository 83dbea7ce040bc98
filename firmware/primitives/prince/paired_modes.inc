/* The key schedule, the block routines and CBC encryption, around the macro `core` of paired.inc.
 *
 * The schedule is 24 bytes: k1 as the key registers hold it, then the first and the last whitening key.
 * Decryption adds alpha to the key registers and takes the whitening keys in the other order.
 * X points into the schedule and Y to the data.
 */
#ifndef PRINCE_PAIRED_MODES_INC
#define PRINCE_PAIRED_MODES_INC
#include "prince/paired.inc"
#include "prince/block.inc"

#define BLOCKS_LEFT r20
#define HELD_BYTE r21 /* in CBC, the first byte of the first whitening key */
#define COUNTER r20 /* a pointer, with r21 */

/* Stores a row of k1, which it may change, where inverse ShiftRows takes it. */
.macro store_key_row register, row, group, swapped
    .set .Lcolumn, SHIFTED(\row, \group, BACKWARD)
    .if (.Lcolumn >> 1) != \swapped
        swap \register
    .endif
    std Y+KEY(\row, .Lcolumn & 1), \register
.endm

/* Fills the key registers by `load` from `address`, for encryption (FORWARD) or decryption.
 * 25 cycles, 8 more from flash, and 16 more to decrypt. */
.macro load_key load, address, direction
    constant_load ALPHA
    constant_unshift
    .irp i, EACH_BYTE
        \load \i, \address
        .if \direction == BACKWARD
            add_immediate \i, CONSTANT_PAIR(\i >> 1, \i & 1)
        .endif
    .endr
    key_step 0, 1
    key_step 1, 3
    key_step 3, 2
.endm

/* The step to row `to` = that row of the key ^ its row `from`. 3 cycles. */
.macro key_step from, to
    movw KEY_STEP(\to, 0), KEY(\to, 0)
    eor KEY_STEP(\to, 0), KEY(\from, 0)
    eor KEY_STEP(\to, 1), KEY(\from, 1)
.endm

/* Saves registers, and takes the data and the schedule from the first two arguments. */
.macro enter direction
    save CALL_SAVED
    movw YL, r24
    movw XL, r22
    load_key ld, X+, \direction
    .if \direction == BACKWARD
        adiw XL, 8
    .endif
.endm

/* The same for CBC decryption, with Y at the last block. */
.macro enter_cbc_decrypt
    enter BACKWARD
    push r20                        /* the IV's address: no register pair is left for it */
    push r21
    mov BLOCKS_LEFT, r18
    seek_last_block BLOCKS_LEFT
.endm

/* block ^= the next 8 bytes of the schedule. 24 cycles, 32 from flash. */
.macro whiten load, address
    .irp i, EACH_BYTE
        add_from BYTE(\i), \load, \address
    .endr
.endm

/* block ^= HELD_BYTE and the next 7 bytes of the schedule. 22 cycles. */
.macro whiten_with_held_byte address
    eor BYTE(0), HELD_BYTE
    .irp i, 1, 2, 3, 4, 5, 6, 7
        add_from BYTE(\i), ld, \address
    .endr
.endm

/* Decrypts the block. X begins and ends at the last whitening key. */
.macro decrypt_block
    whiten ld, X+
    core
    sbiw XL, 16
    whiten ld, X+
.endm

routine cipher_setup
    save r28, r29
    movw YL, r24
    movw ZL, r22
    whitening_keys 8, 16
    .irp i, 0, 1, 2, 3
        ldd r18, Z+8+\i
        ldd r19, Z+12+\i
        swap r19
        exchange_low r18, r19
        store_key_row r18, (2 * (\i & 1)), (\i >> 1), 0
        store_key_row r19, (2 * (\i & 1) + 1), (\i >> 1), 1
    .endr
    restore r28, r29
    ret
finish cipher_setup

routine cipher_encrypt
    enter FORWARD
    load_block Y
    whiten ld, X+
    core
    whiten ld, X+
    store_block
    leave
finish cipher_encrypt

routine cipher_decrypt
    enter BACKWARD
    load_block Y
    decrypt_block
    store_block
    leave
finish cipher_decrypt

routine cipher_cbc_encrypt
    enter FORWARD
    movw ZL, r20
    mov BLOCKS_LEFT, r18
    load_block Z
    ld HELD_BYTE, X+
1:  add_block Y
    whiten_with_held_byte X+
    core
    whiten ld, X+
    store_block
    dec BLOCKS_LEFT
    breq 2f
    sbiw XL, 15
    rjmp 1b
2:  leave
finish cipher_cbc_encrypt

#endif
