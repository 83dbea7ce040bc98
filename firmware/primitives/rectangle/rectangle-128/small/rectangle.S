/* RECTANGLE-128 with one round in each loop: one block at a time, and two at once in CTR.
 *
 * It follows Bao, Luo and Lin, "Bitsliced Implementations of the PRINCE, LED and RECTANGLE Block Ciphers on
 * AVR 8-bit Microcontrollers", with S-boxes that need no complement, rotations by `mul`, and a shorter flash
 * schedule. rectangle/round.inc gives the state's layout. One move_row a round returns every name to the
 * registers that it had at the top of the loop.
 */
#define PAIRED 0

/* 65 cycles a round. */
.macro encrypt_rounds
    ldi rounds_left, ROUNDS + 1
    rjmp 2f
1:  sub_column a
    shift_row a
    move_row a3
2:  add_key 1
    dec rounds_left
    brne 1b
.endm

/* 68 cycles a round. */
.macro decrypt_rounds blocks
    ldi rounds_left, ROUNDS + 1
    rjmp 2f
1:  move_row a1
    inverse_shift_row a
    inverse_sub_column a
2:  add_key_backwards 1
    dec rounds_left
    brne 1b
.endm

/* 61 cycles a round. */
.macro expand_key
    start_constants
1:  update_key
    store_round_key
    cpi constant, END_CONSTANT
    brne 1b
.endm

#include "rectangle/modes.inc"

routine cipher_cbc_encrypt
    save BLOCK_SAVED
    start_cbc_encrypt
    cbc_encrypt_loop encrypt_block, SCHEDULE_BYTES
    leave BLOCK_SAVED
finish cipher_cbc_encrypt

routine cipher_ctr_encrypt
    save PAIR_SAVED
    start_ctr
    .irp row, 0, 1, 2
        movw b\row, a\row
    .endr
    ldi rounds_left, ROUNDS + 1
1:  add_flash_key 2
    dec rounds_left
    brne 3f
    end_ctr
2:  apply_stream a0+1                   /* The rows queue up through a0, while times16 counts the bytes. */
    apply_stream a0
    movw a0, a1
    movw a1, a2
    movw a2, a3
    movw a3, b0
    movw b0, b1
    movw b1, b2
    movw b2, b3
    subi times16, 2
    brne 2b
    leave PAIR_SAVED
3:
    .irp s, a, b
        sub_column \s
        shift_row \s, flip=1
        move_row \s\()3
    .endr
    rjmp 1b
finish cipher_ctr_encrypt
