/* Cuts a message into blocks, for SHA-2, Keccak and Skein.
 *
 * Byte 0 of the state counts the bytes in the current block, which has BLOCK_BYTES bytes and lies
 * at the offset `block`. Y points to the state, and r1 is zero.
 */

count = 25

/* Opens and closes a public routine whose first argument is the state. */
.macro enter name
    routine \name
    save r28, r29
    movw y_pointer, r24
.endm

.macro leave name
    restore r28, r29
    ret
    finish \name
.endm

/* Z = the first free byte of the block; filled = how many come before it. */
.macro point_to_free filled
    ld \filled, Y
    point z_pointer, y_pointer, block
    add z_pointer, \filled
    adc z_pointer + 1, r1
.endm

/* *Z++ = *X++. 4 cycles. */
.macro copy_byte
    ld r0, X+
    st Z+, r0
.endm

/* *Z++ = 0. 2 cycles. */
.macro clear_byte
    st Z+, r1
.endm

/* Runs the macro `step` a fixed number of times, `stride` of them in each turn of a loop. */
.macro repeat step, times, stride=1
    ldi count, (\times) / \stride
.Lturn\@:
    .rept \stride
        \step
    .endr
    dec count
    brne .Lturn\@
.endm

/* Runs the macro `step` `count` times, 0 to 255: `stride` at once while that many are left. */
.macro repeat_counted step, stride=1
    .if \stride > 1
        rjmp .Lstride_test\@
.Lstride\@:
        .rept \stride
            \step
        .endr
.Lstride_test\@:
        subi count, \stride
        brcc .Lstride\@
        subi count, -\stride
    .endif
    rjmp .Lsingle_test\@
.Lsingle\@:
    \step
.Lsingle_test\@:
    subi count, 1
    brcc .Lsingle\@
.endm

/* *X++ = *Z++, from flash. 5 cycles. */
.macro copy_flash_byte
    lpm r0, Z+
    st X+, r0
.endm

/* Defines hash_update from two macros. `take_byte` moves a byte from X++ into the block at Z++.
 * `take_block` consumes a full block, and keeps Y and r1. With hold_last, a full block waits
 * until more of the message comes. */
.macro define_update take_byte, take_block, stride, hold_last=0
    .Lfilled = 18
    .Llength = 20

    subroutine take_bytes
    repeat_counted \take_byte, \stride
    ret
    finish take_bytes

    enter hash_update
    movw x_pointer, r22
.Lnext_block:
    point_to_free .Lfilled
    ldi count, BLOCK_BYTES
    sub count, .Lfilled
    .if \hold_last
        cp count, .Llength
        cpc r1, .Llength + 1
        brsh .Lrest
    .else
        cp .Llength, count
        cpc .Llength + 1, r1
        brlo .Lrest
    .endif
    sub .Llength, count
    sbc .Llength + 1, r1
    far_call take_bytes
    st Y, r1
    .irp register, x_pointer, x_pointer+1, .Llength, .Llength+1
        push \register
    .endr
    \take_block
    .irp register, .Llength+1, .Llength, x_pointer+1, x_pointer
        pop \register
    .endr
    rjmp .Lnext_block
.Lrest:
    add .Lfilled, .Llength
    st Y, .Lfilled
    mov count, .Llength
    far_call take_bytes
    leave hash_update
.endm
