/* Macros for implementations in assembly. */
#ifndef CIPHERRIG_INC
#define CIPHERRIG_INC
#include "cipherrig.h"

/* Opens a file-local subroutine, in a section of its own so that the linker can drop it. */
.macro subroutine name
    .section .text.\name, "ax", @progbits
    .type \name, @function
\name:
.endm

/* Opens a routine that C can call. */
.macro routine name
    .global \name
    subroutine \name
.endm

/* Opens a file-local table in flash. Padding before it is reported apart from its size. */
.macro table name, alignment=1
    .section .progmem.\name, "a", @progbits
    .balign \alignment
    .type \name, @object
\name:
.endm

/* Closes a routine, subroutine or table. */
.macro finish name
    .size \name, . - \name
.endm

/* Pushes call-saved registers. Empty in the bare convention. */
.macro save registers:vararg
#ifndef CIPHERRIG_BARE
    .irp register, \registers
        push \register
    .endr
#endif
.endm

/* Pops what `save` pushed; give it the same list. Empty in the bare convention. */
.macro restore first, rest:vararg
#ifndef CIPHERRIG_BARE
    .ifnb \rest
        restore \rest
    .endif
    pop \first
#endif
.endm

/* Gives r1 back its zero. Empty in the bare convention. */
.macro restore_zero
#ifndef CIPHERRIG_BARE
    clr r1
#endif
.endm

/* A call and a jump that reach all of flash on any chip. Linking with -mrelax shortens them. */
#ifdef __AVR_HAVE_JMP_CALL__
#define far_call call
#define far_jump jmp
#else
#define far_call rcall
#define far_jump rjmp
#endif

#endif
