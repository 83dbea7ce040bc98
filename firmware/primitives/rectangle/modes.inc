/* RECTANGLE-128's block and CBC routines, and the two ends of CTR, for any way of running the rounds.
 *
 * The includer defines encrypt_rounds and `decrypt_rounds blocks`, which run from the first key addition
 * through the last, and sets PAIRED if CBC is to decrypt two blocks at once. It makes its own
 * cipher_cbc_encrypt from the macros here. Y points at the data.
 * CBC decrypts from the last block to the first, so that the block before is still ciphertext.
 */
#include "rectangle/schedule.inc"

#define BLOCK_SAVED r2, r3, r4, r5, r6, r7, r8, r9, r10, r11, r28, r29
#define PAIR_SAVED BLOCK_SAVED, r12, r13, r14, r15, r16, r17

.macro name_block_registers
    a0 = 2
    a1 = 4
    a2 = 6
    a3 = 8
    spare = 10
    b0 = 12
    b1 = 14
    b2 = 16
    b3 = 18
    rounds_left = 18                    /* Only loops use it, and they have no block b. */
    iv = 20
    blocks_left = 22
    zero = 23
    times16 = 24
    times32 = 25
    times8 = 25                         /* Decryption has it in place of times32. */
    key_even = 27
    key_odd = 26
.endm

.macro load_byte register, offset
    ldd \register, Y + \offset
.endm

.macro load_next register, offset
    ld \register, X+
.endm

.macro add_data register, offset
    ldd r0, Y + \offset
    eor \register, r0
.endm

.macro store_next register, offset
    st Y+, \register
.endm

/* Stores the byte XORed with the next one at X. 5 cycles. */
.macro store_chained register, offset
    ld r0, X+
    eor r0, \register
    std Y + \offset, r0
.endm

.macro move_schedule bytes
    subi r30, lo8(-(\bytes))
    sbci r31, hi8(-(\bytes))
.endm

.macro start_encrypting
    name_block_registers
    key_odd = 19                        /* Block b is idle, and this leaves key_even a pair to itself. */
    movw r28, r24
    movw r30, r22
    clr zero
    ldi times16, 16
    ldi times32, 32
.endm

.macro start_decrypting
    name_block_registers
    movw r28, r24
    movw r30, r22
    ldi times16, 16
    ldi times8, 8
.endm

.macro store_ciphertext
    complement a0, a2, a3
    each_byte store_next, a
.endm

/* Encrypts block a, and stores it at Y+. Takes Z from the start of the schedule to its end. */
.macro encrypt_block
    com a0 + 1
    complement a2
    ld key_even, Z+
    ld key_odd, Z+
    encrypt_rounds
    store_ciphertext
.endm

/* Loads block s from -Y, as decryption takes it. 18 cycles. */
.macro load_backwards s
    .irp row, 3, 2, 1, 0
        ld \s\row, -Y
        ld \s\row + 1, -Y
    .endr
    complement \s\()3
.endm

/* Decrypts the one or two blocks before Y. Z starts and ends at the start of the schedule. */
.macro decrypt_blocks blocks
    name_block_registers
    .if \blocks == 2
        load_backwards b
    .endif
    load_backwards a
    move_schedule SCHEDULE_BYTES
    ld key_odd, -Z
    ld key_even, -Z
    decrypt_rounds \blocks
    com a0 + 1
    .if \blocks == 2
        com b0 + 1
    .endif
.endm

/* CBC-decrypts the one or two blocks before Y, and leaves Y at them. Sets the Z flag if none is left. */
.macro unchain_blocks blocks
    decrypt_blocks \blocks
    .if \blocks == 2
        movw r26, r28
        each_byte store_chained, b, 8
    .endif
    movw r26, r28
    sbiw r26, 8
    subi blocks_left, \blocks
    brne .Lchained\@
    movw r26, iv
.Lchained\@:
    each_byte store_chained, a
    tst blocks_left
.endm

.macro leave saved:vararg
    restore_zero
    restore \saved
    ret
.endm

routine cipher_encrypt
    save BLOCK_SAVED
    start_encrypting
    each_byte load_byte, a
    encrypt_block
    leave BLOCK_SAVED
finish cipher_encrypt

routine cipher_decrypt
    save BLOCK_SAVED
    start_decrypting
    adiw r28, 8
    decrypt_blocks 1
    each_byte store_next, a
    leave BLOCK_SAVED
finish cipher_decrypt

/* Takes cipher_cbc_encrypt's arguments, and loads the IV as block a. */
.macro start_cbc_encrypt
    start_encrypting
    mov blocks_left, r18
    movw r26, iv
    each_byte load_next, a
.endm

/* Chains each block and runs the macro `encrypt`, which stores it and reads `key_bytes` of the schedule. */
.macro cbc_encrypt_loop encrypt, key_bytes
.Lencrypt_next:
    each_byte add_data, a
    \encrypt
    move_schedule -\key_bytes
    dec blocks_left
    breq .Lencrypted
    rjmp .Lencrypt_next
.Lencrypted:
.endm

#if PAIRED
#define DECRYPT_SAVED PAIR_SAVED
#else
#define DECRYPT_SAVED BLOCK_SAVED
#endif

routine cipher_cbc_decrypt
    save DECRYPT_SAVED
    start_decrypting
    mov blocks_left, r18
    mul blocks_left, times8
    add r28, r0
    adc r29, r1
#if PAIRED
    sbrs blocks_left, 0
    rjmp .Ldecrypt_next
    unchain_blocks 1
    brne .Ldecrypt_next
    far_jump .Ldecrypted
#endif
.Ldecrypt_next:
    unchain_blocks (1+PAIRED)
    breq .Ldecrypted
    far_jump .Ldecrypt_next
.Ldecrypted:
    leave DECRYPT_SAVED
finish cipher_cbc_decrypt

/* Loads the counter as block a and the next one's last row as b3, advances the caller's, and points X at the data. */
.macro start_ctr
    a0 = 2
    a1 = 16
    a2 = 4
    a3 = 6
    b0 = 8
    b1 = 18
    b2 = 10
    b3 = 20
    spare = 12
    key_even = 15
    key_odd = 24
    times16 = 22
    times32 = 23
    rounds_left = 28
    key_old = 29
    movw r30, r22
    movw r26, r20
    .irp register, a0+1, a0, a1+1, a1, a2+1, a2, a3+1
        ld \register, X+
    .endr
    ld a3, X
    .irp row, 0, 1, 2
        com a\row + 1
    .endr
    movw b3, a3
    subi b3, -2
    st X, b3
    dec b3
    movw r26, r24
    ldi times16, 16
    ldi times32, 32
    lpm key_even, Z+
    lpm key_old, Z+
    lpm key_odd, Z+
.endm

/* Leaves the key stream in blocks a and b, after the last key addition. */
.macro end_ctr
    com a3 + 1
    com b3 + 1
.endm

/* XORs a byte of key stream into the data at X+. 5 cycles. */
.macro apply_stream register, offset
    ld r0, X
    eor r0, \register
    st X+, r0
.endm
