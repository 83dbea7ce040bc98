/* AES-128 encryption (FIPS 197) in little code, with no stored round keys.
 *
 * The schedule is the key itself. While the state is in registers the block's buffer is free, so it holds
 * the running round key. One loop mixes a column, adds a column of the round key and computes that column
 * of the next key. The state slides past the loop through five columns of registers, r2-r21: it enters in
 * columns 0-3, each result goes to column 4, and it leaves in columns 1-4. SubBytes and ShiftRows then
 * bring it back. The T flag turns MixColumns off, for the first round key and the last.
 */
#include "cipherrig.inc"
#include "aes/round.inc"

.set modulus, 0
.set state, 2
.set result, state+16
.set key, 22            /* four registers: the newest column of the next round key */
.set rcon, 26
.set columns, 27

#define SAVED r2, r3, r4, r5, r6, r7, r8, r9, r10, r11, r12, r13, r14, r15, r16, r17, r28, r29

table sbox, 256
    aes_sbox_bytes
finish sbox

/* key = SubWord(RotWord(column 3 of the round key)) + Rcon. 24 cycles. */
.macro start_next_key
    .irp row, 0, 1, 2, 3
        ldd ZL, Y+12+((\row+1)&3)
        lpm key+\row, Z
    .endr
    eor key, rcon
    double rcon
.endm

/* The equations of mix_column, with a plain result and `copy` as three free registers. 24 cycles. */
.macro mix_column_plain a, copy
    movw \copy, \a
    eor \a, \a+1
    eor \a+1, \a+2
    eor \a+3, \a+2
    eor \copy, \a+3
    eor \copy+1, \a+3
    eor \a+2, \a
    mov \copy+2, \a+2
    eor \a+2, \a+3
    double \a
    double \a+1
    double \a+3
    eor \a+2, \a+3
    eor \a+3, \copy+2
    eor \a+3, \a
    eor \a+3, \a+1
    eor \a, \copy+1
    eor \a+1, \copy
.endm

/* result = column 0 + the key column at Y, which the next key's column replaces. 24 cycles. */
.macro add_key_column
    .irp row, 0, 1, 2, 3
        ld result+\row, Y
        eor key+\row, result+\row
        st Y+, key+\row
        eor result+\row, state+\row
    .endr
.endm

/* Columns 0-3 = columns 1-4. 8 cycles. */
.macro slide
    .irp pair, 0, 2, 4, 6, 8, 10, 12, 14
        movw state+\pair, state+\pair+4
    .endr
.endm

/* Fills these columns of one row, in this order, with S of the bytes that ShiftRows brings. 4 cycles each. */
.macro substitute_row row, columns:vararg
    .irp column, \columns
        substitute state+4*\column+\row, state+4+4*((\column+\row)&3)+\row
    .endr
.endm

/* Columns 0-3 = ShiftRows(SubBytes(columns 1-4)). 65 cycles. */
.macro substitute_and_shift
    substitute_row 0, 0, 1, 2, 3
    substitute_row 1, 0, 2
    mov result, state+4+1
    substitute_row 1, 1
    substitute state+12+1, result
    substitute_row 2, 0, 3, 2, 1
    substitute_row 3, 0, 1, 2, 3
.endm

/* block[index] = that byte of columns 1-4. 2 cycles. */
.macro store_result index, unused
    std Y+\index, state+4+\index
.endm

routine cipher_setup
    copy_key
finish cipher_setup

routine cipher_encrypt
    save SAVED
    movw YL, r24
    each_byte load_byte, Y, PLAIN
    far_call cipher_setup       /* the arguments are still the block and the key */
    ldi ZH, hi8(sbox)
    ldi rcon, AES_MODULUS
    mov modulus, rcon
    ldi rcon, 1
    set
.Lround:
    start_next_key
    ldi columns, 4
    rjmp 2f
1:  slide
2:  brts 3f
    mix_column_plain state, result
3:  add_key_column
    dec columns
    brne 1b
    sbiw YL, 16
    cpi rcon, RCON_12
    breq 5f
    substitute_and_shift
    clt
    cpi rcon, RCON_11
    brne 4f
    set
4:  rjmp .Lround
5:  each_byte store_result
    restore SAVED
    ret
finish cipher_encrypt
