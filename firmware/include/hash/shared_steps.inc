/* Lets one source give straight code, or calls where SMALL is 1. A call costs 7 cycles. */

/* Runs the macro `step` with up to two numbers. If SMALL, it calls a subroutine instead, which
 * the first use of that step with those numbers defines. */
.macro shared step, first=0, second=0
#if SMALL
    .altmacro
    call_step \step, %(\first), %(\second)
#else
    \step \first, \second
#endif
.endm

/* Entered in the alternate macro mode, which has turned both numbers into digits. */
.macro call_step step_, first_, second_
    .noaltmacro
    .ifndef \step_\()_\first_\()_\second_
        .pushsection .text
        subroutine \step_\()_\first_\()_\second_
        \step_ \first_, \second_
        ret
        finish \step_\()_\first_\()_\second_
        .popsection
    .endif
    rcall \step_\()_\first_\()_\second_
.endm

/* Defines the subroutines that rotate one word by a few bits. Each falls into the next shorter.
 * The ladder to the left has four rungs. */
.macro define_ladders word, right_rungs=3
    .Lright_rungs = \right_rungs
    subroutine left_ladder
    .rept 4
        rotate_bits \word, -1
    .endr
.Lleft_foot:
    ret
    finish left_ladder

    subroutine right_ladder
    .rept .Lright_rungs
        rotate_bits \word, 1
    .endr
.Lright_foot:
    ret
    finish right_ladder
.endm

/* Enters a ladder with rcall or rjmp, to do rotate_bits for -4 to 3 bits. With rcall, a
 * ladder that is too short is climbed again. */
.macro climb instruction, bits
    .if (\bits) < 0
        \instruction .Lleft_foot + 2 * (WORD_BYTES + 1) * (\bits)
    .elseif (\bits) > .Lright_rungs
        climb \instruction, .Lright_rungs
        climb \instruction, \bits-.Lright_rungs
    .elseif (\bits) > 0
        \instruction .Lright_foot - 2 * (WORD_BYTES + 2) * (\bits)
    .endif
.endm
