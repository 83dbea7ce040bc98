/* One block and CBC, for ciphers that keep a 128-bit block in registers.
 *
 * Byte i of the block is in register STATE + i, and TEMP to TEMP + 7 are free. A Feistel cipher exchanges
 * its words by renaming them, so its result comes out turned: byte i is in STATE + (i + turn) mod 16.
 *
 * A cipher supplies a core: a subroutine that takes the block in STATE and the schedule in Y, and leaves
 * X and Y as they were.
 */
#ifndef BLOCK128_INC
#define BLOCK128_INC
#include <avr/io.h>
#include "cipherrig.inc"

#define STATE 2
#define TEMP 18
#define CALL_SAVED r2, r3, r4, r5, r6, r7, r8, r9, r10, r11, r12, r13, r14, r15, r16, r17, r28, r29

/* Calls `step i, arguments` for i = 0 to count - 1, with count up to 16. */
.macro each_byte count, step, arguments:vararg
    .irp index, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        .if \index < \count
            \step \index, \arguments
        .endif
    .endr
.endm

/* Steps for each_byte. A pointer is written with its increment, as in X+. */
.macro load_byte i, pointer
    ld STATE + \i, \pointer
.endm

.macro store_byte i, pointer, turn=0
    st \pointer, STATE + ((\i + \turn) & 15)
.endm

.macro add_byte i, pointer, turn=0
    ld r0, \pointer
    eor STATE + ((\i + \turn) & 15), r0
.endm

.macro add_register i, target, source
    eor \target + \i, \source + \i
.endm

.macro copy_pair i, target, source
    movw \target + 2 * \i, \source + 2 * \i
.endm

/* Moves a block that is turned by 4, 8 or 12 bytes back into order. 10 or 12 cycles. Changes TEMP. */
.macro unturn turn
    .if \turn <= 8
        each_byte \turn/2, copy_pair, TEMP, STATE
        each_byte 8-\turn/2, copy_pair, STATE, STATE+\turn
        each_byte \turn/2, copy_pair, STATE+16-\turn, TEMP
    .else
        each_byte 2, copy_pair, TEMP, STATE+12
        .irp word, 8, 4, 0
            each_byte 2, copy_pair, STATE+\word+4, STATE+\word
        .endr
        each_byte 2, copy_pair, STATE, TEMP
    .endif
.endm

/* Opens a routine, with its first two arguments in these pointers. */
.macro enter_routine name, first=XL, second=YL
routine \name
    save CALL_SAVED
    movw \first, r24
    movw \second, r22
.endm

.macro leave_routine name
    restore CALL_SAVED
    restore_zero
    ret
finish \name
.endm

/* Defines name(block, schedule). */
.macro block_routine name, core, turn
enter_routine \name
    each_byte 16, load_byte, X+
    far_call \core
    sbiw XL, 16
    each_byte 16, store_byte, X+, \turn
leave_routine \name
.endm

/* Defines cipher_cbc_encrypt. The chaining value stays in STATE. */
.macro cbc_encrypt_routine core, turn
enter_routine cipher_cbc_encrypt
    movw ZL, r20
    each_byte 16, load_byte, Z+
.Lblock\@:
    push r18
    each_byte 16, add_byte, X+
    far_call \core
    unturn \turn
    sbiw XL, 16
    each_byte 16, store_byte, X+
    pop r18
    dec r18
    breq .Ldone\@
    rjmp .Lblock\@
.Ldone\@:
leave_routine cipher_cbc_encrypt
.endm

/* Defines cipher_cbc_decrypt. It starts at the last block, so that the one before is still ciphertext. */
.macro cbc_decrypt_routine core, turn
enter_routine cipher_cbc_decrypt
    push r20
    push r21
    mov r19, r18
    rjmp .Lcount\@
.Lseek\@:
    adiw XL, 16
.Lcount\@:
    dec r19
    brne .Lseek\@
.Lblock\@:
    push r18
    each_byte 16, load_byte, X+
    far_call \core
    sbiw XL, 16
    movw ZL, XL
    sbiw ZL, 16
    pop r18
    dec r18
    brne .Lchain\@
    pop ZH                          /* the first block chains to the IV */
    pop ZL
.Lchain\@:
    each_byte 16, add_byte, Z+, \turn
    each_byte 16, store_byte, X+, \turn
    sbiw XL, 32
    tst r18
    breq .Ldone\@
    rjmp .Lblock\@
.Ldone\@:
leave_routine cipher_cbc_decrypt
.endm

#endif
