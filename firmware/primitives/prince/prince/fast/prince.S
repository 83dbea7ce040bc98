/* PRINCE unrolled, with the round constants inside the S-box tables. prince/paired.inc gives the idea
 * and the registers.
 *
 * A table can add one constant to its index and another to its entry, so an S-layer with a table for
 * each of its eight registers absorbs the round constants on both its sides, and ShiftRows' nibble
 * swaps too. Six such layers (12 KB) absorb all ten constants. The other six use the plain tables.
 */
#define UNROLLED 1
#include "prince/paired.inc"

table prince_round_tables, 256
.set .Lpages_made, 0

/* Appends the table for one register in round .Lround. Every copy of the rounds shares it. */
.macro round_table row, group, direction, swapped
    constant_before_mix .Lround
    constant_mix
    .set .Lbefore, CONSTANT_PAIR(\row, \group)
    constant_before_mix (.Lround + 1)
    .set .Lafter, CONSTANT_PAIR(\row, SHIFTED(\row, \group, \direction) & 1)
    .pushsection .progmem.prince_round_tables
    sbox_page \direction, .Lbefore, \swapped, .Lafter
    .popsection
    .set .Lpages_made, .Lpages_made + 1
.endm

/* target = the S-box of ZL, with the constants of round .Lround unless that is 0. At most 4 cycles. */
.macro look_up target, row, group, direction, swapped
    .if .Lround
        ldi ZH, hi8(prince_round_tables + 256 * .Lpages)
        lpm \target, Z
        .if .Lpages == .Lpages_made
            round_table \row, \group, \direction, \swapped
        .endif
        .set .Lpages, .Lpages + 1
    .else
        look_up_plain \target, \swapped
    .endif
.endm

/* A round that adds its own constant and the next round's. 70 cycles, 78 with the key. */
.macro absorbing_round round, direction
    .set .Lround, \round
    mix_shift_substitute \direction
.endm

/* A round whose constant a neighbour adds. 67 cycles, 75 with the key. */
.macro plain_round sbox, direction
    .set .Lround, 0
    ldi ZH, hi8(\sbox)
    mix_shift_substitute \direction
.endm

/* All that follows the first S-layer. */
.macro rounds
    .set .Lpages, 0
    .irp round, 1, 3
        absorbing_round \round, FORWARD
        plain_round prince_sbox, FORWARD
    .endr
    absorbing_round 5, FORWARD
    absorbing_round 6, BACKWARD
    .irp round, 8, 10
        add_key
        plain_round prince_inverse_sbox, BACKWARD
        add_key
        absorbing_round \round, BACKWARD
    .endr
    add_key
    plain_round prince_inverse_sbox, 0
    unpair_columns
.endm

.macro core
    pair_columns_and_substitute
    rounds
.endm

#include "prince/paired_modes.inc"

/* Works from the last block to the first, so that the ciphertext before each is still there. That ciphertext is
 * read once, both to chain this block and to start the next. */
routine cipher_cbc_decrypt
    enter_cbc_decrypt
    load_block Y
    whiten ld, X+
    sbiw XL, 16
    ld HELD_BYTE, X+
1:  core
    movw ZL, XL
    whiten_with_held_byte Z+
    dec BLOCKS_LEFT
    breq 2f
    .irp i, 7, 6, 5, 4, 3, 2, 1, 0
        add_from BYTE(\i), ld, -Y
        std Y+8, BYTE(\i)
        ldd BYTE(\i), Z+\i
        eor BYTE(\i), TEMP
    .endr
    rjmp 1b
2:  pop ZH
    pop ZL
    add_block Z
    store_block
    leave
finish cipher_cbc_decrypt

/* The counters differ only in byte 7, which the first S-layer pairs with byte 3. The rest of that layer is shared. */
#define SHARED_BYTES 0, 1, 2, 4, 5, 6
#define SHARED_BYTES_BACKWARDS 6, 5, 4, 2, 1, 0
#define SECOND_BYTE_3 r20
#define SECOND_BYTE_7 r21

/* Finishes a block of key stream with the last whitening key at X, and XORs it into the data. */
.macro apply_key_stream
    rounds
    movw ZL, XL
    whiten lpm, Z+
    add_block Y
    store_block
.endm

routine cipher_ctr_encrypt
    save CALL_SAVED
    movw YL, r24
    movw ZL, r22
    load_key lpm, Z+, FORWARD
    movw XL, COUNTER
    .irp i, EACH_BYTE
        ld BYTE(\i), X+
    .endr
    mov SECOND_BYTE_7, BYTE(7)
    subi SECOND_BYTE_7, -2
    st -X, SECOND_BYTE_7
    dec SECOND_BYTE_7
    whiten lpm, Z+
    eor SECOND_BYTE_7, TEMP
    mov SECOND_BYTE_3, BYTE(3)
    movw XL, ZL
    pair_columns_and_substitute
    transpose_and_substitute SECOND_BYTE_3, SECOND_BYTE_7
    .irp i, SHARED_BYTES
        push BYTE(\i)
    .endr
    apply_key_stream
    .irp i, SHARED_BYTES_BACKWARDS
        pop BYTE(\i)
    .endr
    mov BYTE(3), SECOND_BYTE_3
    mov BYTE(7), SECOND_BYTE_7
    apply_key_stream
    leave
finish cipher_ctr_encrypt

.section .progmem.prince_round_tables
finish prince_round_tables
