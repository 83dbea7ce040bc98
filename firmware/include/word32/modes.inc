/* CBC and CTR around a cipher whose block is two words, x then y.
 *
 * Each loop takes `rounds`, the name of a macro that runs the cipher, with the words that it reads and
 * the words in which it leaves its result. Y walks the data, and `rounds` must keep it. The loops leave
 * X alone, for the schedule. The including file names a register `blocks_left`.
 */
#ifndef WORD32_MODES_INC
#define WORD32_MODES_INC
#include "word32/words.inc"

/* (x, y) = *pointer++. 16 cycles. */
.macro load_block x, y, pointer
    load_up \x, \pointer
    load_up \y, \pointer
.endm

/* (x, y) = *--pointer. 16 cycles. */
.macro load_block_down x, y, pointer
    load_down \y, \pointer
    load_down \x, \pointer
.endm

/* *pointer++ = (x, y). 16 cycles. */
.macro store_block x, y, pointer
    store_up \x, \pointer
    store_up \y, \pointer
.endm

/* Runs `rounds` on the block that r25:r24 points to. Here `rounds` must keep Z. */
.macro one_block rounds, x, y, out_x, out_y
    movw ZL, r24
    load_block \x, \y, Z
    \rounds
    store_down \out_y, Z
    store_down \out_x, Z
.endm

/* to = from ^ the word at Y + offset. 12 cycles. */
.macro chain_word to, from, offset
    .irp byte, 0, 1, 2, 3
        .if \to == \from
            ldd scratch, Y + \offset + 3 - \byte
            eor BYTE(\to, \byte), scratch
        .else
            ldd BYTE(\to, \byte), Y + \offset + 3 - \byte
            eor BYTE(\to, \byte), BYTE(\from, \byte)
        .endif
    .endr
.endm

/* Takes a CBC routine's arguments for encryption: Y = data, X = schedule, (x, y) = IV. */
.macro begin_cbc_encrypt x, y
    movw YL, r24
    movw XL, r22
    movw ZL, r20
    mov blocks_left, r18
    load_block \x, \y, Z
.endm

/* Encrypts from Y up, starting with the IV in (out_x, out_y). 44 cycles a block beside `rounds`. */
.macro cbc_encrypt_loop rounds, x, y, out_x, out_y
.Lblock\@:
    chain_word \x, \out_x, 0
    chain_word \y, \out_y, 4
    \rounds
    store_block \out_x, \out_y, Y
    dec blocks_left
    breq .Ldone\@
    rjmp .Lblock\@
.Ldone\@:
.endm

/* Takes a CBC routine's arguments for decryption, which starts at the last block so that the
 * ciphertext it chains with is still in memory: X = schedule, Y = the last block, (x, y) = that
 * block. The IV's address waits on the stack for chain_back. */
.macro begin_cbc_decrypt x, y
    push r20
    push r21
    movw XL, r22
    mov YL, r18
    clr YH
    .rept 3
        lsl YL
        rol YH
    .endr
    add YL, r24
    adc YH, r25
    mov blocks_left, r18
    load_block_down \x, \y, Y
.endm

/* Z = the block at Y, and Y = the end of what it chains with: the IV if the zero flag is set. 3 cycles. */
.macro chain_back
    movw ZL, YL
    brne .Lchained\@
    pop YH
    pop YL
    adiw YL, 8
.Lchained\@:
.endm

/* Chains and stores the result (out_x, out_y), and leaves the next ciphertext in (x, y). 44 cycles. */
.macro finish_decrypted_block x, y, out_x, out_y
    dec blocks_left
    chain_back
    load_block_down \x, \y, Y
    xor_word \out_x, \x
    xor_word \out_y, \y
    store_block \out_x, \out_y, Z
.endm

/* Decrypts from Y down. (next_x, next_y) are any words apart from the result's. */
.macro cbc_decrypt_loop rounds, x, y, out_x, out_y, next_x, next_y
.Lblock\@:
    \rounds
    finish_decrypted_block \next_x, \next_y, \out_x, \out_y
    copy_word \x, \next_x
    copy_word \y, \next_y
    tst blocks_left
    breq .Ldone\@
    rjmp .Lblock\@
.Ldone\@:
.endm

/* Decrypts from Y down, two blocks at a time: a, and b after it. `rounds` works in place, but may
 * leave each x turned. If one block is left over, it is b, and the result in a is dropped. */
.macro cbc_decrypt_pair_loop rounds, ax, ay, bx, by, turns=0
.Lpair\@:
    dec blocks_left
    breq .Lrounds\@
    movw ZL, YL
    load_block_down \ax, \ay, Z
.Lrounds\@:
    \rounds
    tst blocks_left
    chain_back
    xor_down Y, \by
    xor_down Y, TURNED(\bx, \turns)
    store_block TURNED(\bx, \turns), \by, Z
    tst blocks_left
    breq .Ldone\@
    finish_decrypted_block \bx, \by, TURNED(\ax, \turns), \ay
    tst blocks_left
    breq .Ldone\@
    far_jump .Lpair\@
.Ldone\@:
.endm

/* (x, y) = the counter at X, and X points to its last byte. 16 cycles. */
.macro load_counter x, y
    load_up \x, X
    .irp byte, 3, 2, 1
        ld BYTE(\y, \byte), X+
    .endr
    ld BYTE(\y, 0), X
.endm

/* a = the counter at X, b = the one after it, and the counter goes on by two. by is r16 or above. 24 cycles. */
.macro load_two_counters ax, ay, bx, by
    load_counter \ax, \ay
    copy_word \bx, \ax
    copy_word \by, \ay
    subi BYTE(\by, 0), -2
    st X, BYTE(\by, 0)
    dec BYTE(\by, 0)
.endm

/* *X++ ^= register. 5 cycles. */
.macro apply_keystream_byte register
    ld scratch, X
    eor scratch, \register
    st X+, scratch
.endm

/* *X++ ^= each word. 20 cycles a word. */
.macro apply_keystream words:vararg
    .irp word, \words
        .irp byte, 3, 2, 1, 0
            apply_keystream_byte BYTE(\word, \byte)
        .endr
    .endr
.endm

#endif
