/* Reaches any byte of a large buffer with ldd and std, whose displacement ends at 63.
 *
 * Y points at a 64-byte window of the buffer. The assembler follows the window's offset in .Lwindow and
 * moves it only when a byte lies outside, so the code between two moves must run in the order written.
 */
#ifndef WINDOW_INC
#define WINDOW_INC

/* Says that Y points at this offset of the buffer. No code. */
.macro window_is offset
    .set .Lwindow, \offset
.endm

/* Y = buffer + offset. 2 cycles, or none if it is there. Changes the flags. */
.macro window_move offset
    .set .Lwindow_step, (\offset) - .Lwindow
    .if .Lwindow_step
        subi r28, lo8(-.Lwindow_step)
        sbci r29, hi8(-.Lwindow_step)
    .endif
    .set .Lwindow, .Lwindow + .Lwindow_step
.endm

/* Moves the window by whole windows until it holds the byte at this offset. */
.macro window_reach offset
    window_move .Lwindow+(((\offset)-.Lwindow)&~63)
.endm

/* register = buffer[offset]. 2 cycles, and the move. */
.macro window_load register, offset
    window_reach \offset
    ldd \register, Y + ((\offset) - .Lwindow)
.endm

/* buffer[offset] = register. 2 cycles, and the move. */
.macro window_store offset, register
    window_reach \offset
    std Y + ((\offset) - .Lwindow), \register
.endm

#endif
