/* 32-bit words in four registers, for Simon and Speck.
 *
 * A word is named by the number of its lowest register, which is even and holds its lowest byte.
 * TURNED(word, n) names the same registers read as word >>> 8n, so rotating by bytes costs nothing.
 * In memory a word is big-endian. The including file names one free register `scratch`.
 */
#ifndef WORD32_WORDS_INC
#define WORD32_WORDS_INC
#include "cipherrig.inc"

#define TURNED(word, bytes) ((word)+32*((bytes)&3))
#define BYTE(word, index) (((word)&31)+((((word)>>5)+(index))&3))

/* to = to OP from, from the lowest byte up; `rest` is the form of OP that takes a carry. 4 cycles. */
.macro bytewise first, rest, to, from
    \first BYTE(\to, 0), BYTE(\from, 0)
    .irp byte, 1, 2, 3
        \rest BYTE(\to, \byte), BYTE(\from, \byte)
    .endr
.endm

/* to ^= from. 4 cycles. */
.macro xor_word to, from
    bytewise eor, eor, \to, \from
.endm

/* to &= from. 4 cycles. */
.macro and_word to, from
    bytewise and, and, \to, \from
.endm

/* to += from. 4 cycles. */
.macro add_word to, from
    bytewise add, adc, \to, \from
.endm

/* to -= from. 4 cycles. */
.macro subtract_word to, from
    bytewise sub, sbc, \to, \from
.endm

/* to = from, neither of them turned. 2 cycles, or none if they are one word. */
.macro copy_word to, from
    .if \to != \from
        movw \to, \from
        movw \to + 2, \from + 2
    .endif
.endm

/* word <<<= 1, with zero in r1. 5 cycles. */
.macro rotate_left word
    add_word \word, \word
    adc BYTE(\word, 0), r1
.endm

/* word >>>= bits, for up to 8 bits. 1 + 5 * bits cycles. */
.macro rotate_right word, bits
    mov scratch, BYTE(\word, 0)
    .rept \bits
        lsr scratch
        .irp byte, 3, 2, 1, 0
            ror BYTE(\word, \byte)
        .endr
    .endr
.endm

/* word = *pointer++. 8 cycles, or 12 with lpm. */
.macro load_up word, pointer, read=ld
    .irp byte, 3, 2, 1, 0
        \read BYTE(\word, \byte), \pointer+
    .endr
.endm

/* word = *--pointer. 8 cycles. */
.macro load_down word, pointer
    .irp byte, 0, 1, 2, 3
        ld BYTE(\word, \byte), -\pointer
    .endr
.endm

/* *pointer++ = word. 8 cycles. */
.macro store_up word, pointer
    .irp byte, 3, 2, 1, 0
        st \pointer+, BYTE(\word, \byte)
    .endr
.endm

/* *--pointer = word. 8 cycles. */
.macro store_down word, pointer
    .irp byte, 0, 1, 2, 3
        st -\pointer, BYTE(\word, \byte)
    .endr
.endm

/* Reads a byte and xors it into that byte of one word or two. */
.macro xor_read_byte read, address, byte, word, other
    \read scratch, \address
    eor BYTE(\word, \byte), scratch
    .ifnb \other
        eor BYTE(\other, \byte), scratch
    .endif
.endm

/* word ^= *pointer++, and the same for `other` if given. A load, and 4 cycles a word. */
.macro xor_up pointer, word, other, read=ld
    .irp byte, 3, 2, 1, 0
        xor_read_byte \read, \pointer+, \byte, \word, \other
    .endr
.endm

/* word ^= *--pointer, and the same for `other` if given. A load, and 4 cycles a word. */
.macro xor_down pointer, word, other
    .irp byte, 0, 1, 2, 3
        xor_read_byte ld, -\pointer, \byte, \word, \other
    .endr
.endm

/* X += bytes. 2 cycles. */
.macro move_x bytes
    subi XL, lo8(-(\bytes))
    sbci XH, hi8(-(\bytes))
.endm

/* `save` for the registers numbered first to last. */
.macro save_range first, last
    save \first
    .if \first < \last
        save_range (\first+1), \last
    .endif
.endm

/* Pops what save_range pushed. */
.macro restore_range first, last
    .if \first < \last
        restore_range (\first+1), \last
    .endif
    restore \first
.endm

#endif
