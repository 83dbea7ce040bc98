/* RECTANGLE-128 fully unrolled. Two blocks share each key load, in CTR and in CBC decryption.
 *
 * It follows Bao, Luo and Lin, "Bitsliced Implementations of the PRINCE, LED and RECTANGLE Block Ciphers on
 * AVR 8-bit Microcontrollers", with S-boxes that need no complement, rotations by `mul`, and fewer key loads.
 * rectangle/round.inc gives the state's layout; rows wander through the registers, and are never moved back.
 */
#define PAIRED 1

/* Row 3's shift, and add_key. The high byte of the pair `last_key` is H3, and then H0. 27 cycles. */
.macro shift_and_add_key
    com key_odd
    eor a1 + 1, key_odd
    .irp row, 0, 1, 2
        ld r0, Z+
        eor a\row, r0
    .endr
    ld last_key, Z+
    shift_onto_key a3, last_key
    ld last_key + 1, Z+
    eor a0 + 1, last_key + 1
    ld key_odd, Z+
    eor a2 + 1, key_odd
.endm

/* All that follows the first key addition: 60 cycles a round. CBC needs the block to end where it began. */
.macro keyed_rounds
    last_key = key_even - 1
    .rept ROUNDS
        sub_column a
        shift_middle_rows a
        shift_and_add_key
    .endr
    movw last_key, a3
    rename a3, last_key
.endm

.macro encrypt_rounds
    add_key 1
    keyed_rounds
.endm

/* 64 cycles a round for one block, 114 for two. */
.macro decrypt_rounds blocks
    add_key_backwards \blocks
    .rept ROUNDS
        inverse_shift_row a
        inverse_sub_column a
        .if \blocks == 2
            inverse_shift_row b
            inverse_sub_column b
        .endif
        add_key_backwards \blocks
    .endr
.endm

/* The key rows are renamed in place of moved, and each constant also undoes a complement. 43 cycles a round. */
.macro expand_key
    round_constant = 1
    .rept ROUNDS
        mix_key_rows
        rename w0, w1
        rename w1, w2
        rename w2, w3
        ldi constant, 0xff ^ round_constant
        eor w0, constant
        store_round_key
        round_constant = ((round_constant << 1) & 0x1f) | (((round_constant >> 4) ^ (round_constant >> 2)) & 1)
    .endr
.endm

#include "rectangle/modes.inc"

/* CBC encryption has no block b, so the first round key stays there, with most of the block's complements. */
.macro hold_first_key
    b3 = iv
    .irp register, b3+1, b1+1, b0, b1, b2, b3, b0+1, b2+1
        ld \register, Z+
    .endr
    com b1 + 1
    com b2
.endm

/* encrypt_block, in 16 cycles fewer. */
.macro encrypt_with_held_key
    com a0 + 1
    com a2 + 1
    .irp row, 0, 1, 2, 3
        wide 2, eor, a\row, b\row
    .endr
    mov key_even, b0 + 1
    mov key_odd, b2 + 1
    keyed_rounds
    store_ciphertext
.endm

routine cipher_cbc_encrypt
    save PAIR_SAVED
    start_cbc_encrypt
    hold_first_key
    cbc_encrypt_loop encrypt_with_held_key, (SCHEDULE_BYTES-8)
    leave PAIR_SAVED
finish cipher_cbc_encrypt

/* A round in CTR: 113 cycles for two blocks. The high byte of the pair `next_key` is H1, and then H0. */
.macro flash_round blocks
    sub_column a
    shift_middle_rows a, flip=1
    .if \blocks == 2
        sub_column b
        shift_middle_rows b, flip=1
    .endif
    lpm last_key, Z+
    eor next_key + 1, last_key
    .if \blocks == 2
        movw spare, last_key
        shift_onto_key b3, spare
    .endif
    shift_onto_key a3, last_key
    rename last_key, next_key
    add_byte \blocks, 0, 1, last_key+1
    mov next_key + 1, key_odd
    add_rest_of_flash_key \blocks
.endm

/* The counters differ only in the low byte of row 3, by the bits in b0. The S-box is linear in that row, so this
 * gives each row's difference after SubColumn, in the low bytes of b. 9 cycles. */
.macro difference_after_sub_column
    mov b3, a1
    or b3, a2
    eor b3, a2
    eor b3, a0
    and b3, b0
    .irp row, 1, 2
        mov b\row, a\row
        and b\row, b0
    .endr
.endm

/* Takes that difference through ShiftRow, and makes block b from it and block a. 17 cycles. */
.macro add_shifted_difference
    eor b0, a0
    mov b0 + 1, a0 + 1
    clr b1 + 1
    lsl b1
    rol b1 + 1
    wide 2, eor, b1, a1
    add_turned_byte b2, a2, times16
    add_turned_byte b3, a3, times32
.endm

/* row = other ^ the low byte of row, turned left by 8 + n, where times holds 2^n. 5 cycles. */
.macro add_turned_byte row, other, times
    mul \row, \times
    movw \row, \other
    eor \row, r1
    eor \row + 1, r0
.endm

routine cipher_ctr_encrypt
    save PAIR_SAVED
    start_ctr
    eor b3, a3
    rename b0, b3
    add_flash_key 1
    last_key = key_even - 1
    next_key = key_old - 1
    difference_after_sub_column
    flash_round 1
    add_shifted_difference
    .rept ROUNDS - 1
        flash_round 2
    .endr
    end_ctr
    each_byte apply_stream, a
    each_byte apply_stream, b
    leave PAIR_SAVED
finish cipher_ctr_encrypt
