/* Words of 32 or 64 bits in registers, for SHA-2, Keccak and Skein. Define WORD_BYTES first.
 *
 * A word is named by the number of its first register, which is even. Its registers form a ring,
 * so a rotation by whole bytes is only another name: TURNED(word, bytes). What is left of any
 * rotation is at most four one-bit steps. Words take r0 to r23, and so r1 is not zero.
 * Cycles are given for words of n bytes.
 */
#include "cipherrig.inc"

#if WORD_BYTES == 4
#define BYTES 0, 1, 2, 3
#else
#define BYTES 0, 1, 2, 3, 4, 5, 6, 7
#endif
#define TOP_BYTE (WORD_BYTES-1)

zero = 24
scratch = 25
x_pointer = 26
y_pointer = 28
z_pointer = 30

/* These have no spaces, at which the assembler would split a macro's arguments. */

/* The register that holds byte i; byte 0 is the least significant. */
#define BYTE(word, i) (((word)&31)+((((word)>>5)+(i))&TOP_BYTE))
/* word >>> 8 * bytes */
#define TURNED(word, bytes) (((word)&31)+32*((((word)>>5)+(bytes))&TOP_BYTE))
/* A rotation to the right by `bits` is WHOLE_BYTES(bits) bytes and then ODD_BITS(bits), -4 to 3. */
#define WHOLE_BYTES(bits) ((((bits)+4)&(8*WORD_BYTES-1))>>3)
#define ODD_BITS(bits) ((((bits)+4)&7)-4)

#define SAVED_TO_R15 r2, r3, r4, r5, r6, r7, r8, r9, r10, r11, r12, r13, r14, r15
#define SAVED_TO_R17 SAVED_TO_R15, r16, r17

/* Saves these registers, and sets `zero`. */
.macro claim_registers registers:vararg
    save \registers
    clr zero
.endm

/* Undoes claim_registers. The callers need r1 to be zero in either convention. */
.macro release_registers registers:vararg
    clr r1
    restore \registers
.endm

/* pointer += distance, which may be negative. 2 cycles. */
.macro advance pointer, distance
    .if (\distance) > 63 || (\distance) < -63
        subi \pointer, lo8(-(\distance))
        sbci \pointer + 1, hi8(-(\distance))
    .elseif (\distance) > 0
        adiw \pointer, \distance
    .elseif (\distance) < 0
        sbiw \pointer, -(\distance)
    .endif
.endm

/* pointer = base + distance. 3 cycles. */
.macro point pointer, base, distance
    movw \pointer, \base
    advance \pointer, \distance
.endm

/* Z = a flash address. 2 cycles. */
.macro point_to_flash address
    ldi z_pointer, lo8(\address)
    ldi z_pointer + 1, hi8(\address)
.endm

/* Jumps, beyond a branch's reach, unless the zero flag is set. */
.macro jump_unless_equal target
    breq .Lequal\@
    far_jump \target
.Lequal\@:
.endm

/* Adds `source` to byte i of a word, with the carry from the byte below. 1 cycle. */
.macro add_byte word, i, source
    .if \i == 0
        add BYTE(\word, \i), \source
    .else
        adc BYTE(\word, \i), \source
    .endif
.endm

/* word = source; neither may be turned. n/2 cycles. */
.macro copy_word word, source
    .irp i, BYTES
        .if \i % 2 == 0
            movw \word + \i, \source + \i
        .endif
    .endr
.endm

/* word += source. n cycles. */
.macro add_word word, source
    .irp i, BYTES
        add_byte \word, \i, BYTE(\source, \i)
    .endr
.endm

/* word ^= source. n cycles. */
.macro xor_word word, source
    .irp i, BYTES
        eor BYTE(\word, \i), BYTE(\source, \i)
    .endr
.endm

/* word = the little-endian word at an address such as Y+8. 2n cycles. */
.macro load_word word, address
    .irp i, BYTES
        ldd BYTE(\word, \i), \address + \i
    .endr
.endm

/* The reverse of load_word. 2n cycles. */
.macro store_word word, address
    .irp i, BYTES
        std \address + \i, BYTE(\word, \i)
    .endr
.endm

/* word = the next little-endian word at X, Y or Z, which moves past it. 2n cycles. */
.macro load_next word, pointer
    .irp i, BYTES
        ld BYTE(\word, \i), \pointer+
    .endr
.endm

/* The reverse of load_next. 2n cycles. */
.macro store_next word, pointer
    .irp i, BYTES
        st \pointer+, BYTE(\word, \i)
    .endr
.endm

/* word += the next word at X, Y or Z. 3n cycles, or 4n from flash with lpm. */
.macro add_next word, pointer, load=ld
    .irp i, BYTES
        \load scratch, \pointer+
        add_byte \word, \i, scratch
    .endr
.endm

/* word ^= the word at an address such as Y+8. 3n cycles. */
.macro xor_stored word, address
    .irp i, BYTES
        ldd scratch, \address + \i
        eor BYTE(\word, \i), scratch
    .endr
.endm

/* word >>>= bits, or to the left if negative. n + 1 cycles a bit, and 1 more to the right. */
.macro rotate_bits word, bits
    .if (\bits) > 0
        mov scratch, BYTE(\word, 0)
        .rept \bits
            lsr scratch
            .irp i, BYTES
                ror BYTE(\word, TOP_BYTE-\i)
            .endr
        .endr
    .else
        .rept -(\bits)
            add_word \word, \word
            adc BYTE(\word, 0), zero
        .endr
    .endif
.endm
