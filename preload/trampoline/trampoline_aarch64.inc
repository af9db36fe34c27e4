/* What the trampolines share. */
#include "asm_offsets.h"
#include "arch/machine.h"

#define PCREL_SDATA4 0x1b

	/* These three need sp to point at the saved call. */
	.macro	move_integers op
	\op	x0, x1, [sp, SAVED_INTEGER]
	\op	x2, x3, [sp, SAVED_INTEGER + 16]
	\op	x4, x5, [sp, SAVED_INTEGER + 32]
	\op	x6, x7, [sp, SAVED_INTEGER + 48]
	\op	x8, x16, [sp, SAVED_RESULT_ADDRESS]
	.endm

	.macro	move_vectors op
	\op	q0, q1, [sp, SAVED_VECTOR]
	\op	q2, q3, [sp, SAVED_VECTOR + 32]
	\op	q4, q5, [sp, SAVED_VECTOR + 64]
	\op	q6, q7, [sp, SAVED_VECTOR + 96]
	.endm

	.macro	move_results op
	\op	x0, x1, [sp, SAVED_RESULT_INTEGER]
	\op	q0, q1, [sp, SAVED_RESULT_VECTOR]
	\op	q2, q3, [sp, SAVED_RESULT_VECTOR + 32]
	.endm

	/* Copies w9 words. They begin 16 bytes above x29, so x10 starts at the last pair. */
	.macro	copy_words
	cbz	w9, 2f
	add	x10, x29, x9, lsl 3
1:	ldp	x13, x14, [x10], -16
	stp	x13, x14, [sp, -16]!
	sub	w9, w9, 2
	cbnz	w9, 1b
2:
	.endm

	.macro	copy_stack_words
	ldrb	w9, [x16, HOOK_STACK_WORDS]
	copy_words
	.endm

	.macro	leave_by branch:vararg
	.cfi_remember_state
	mov	sp, x29
	ldp	x29, x30, [sp], 16
	.cfi_def_cfa sp, 0
	.cfi_restore x29
	.cfi_restore x30
	\branch
	.cfi_restore_state
	.endm

	.macro	tell_and_return function
	sub	sp, x29, SAVED_SIZE
	move_results stp
	mov	x0, sp
	bl	\function
	move_results ldp
	leave_by ret
	.endm

	.macro	frame_is_set_up
	.cfi_def_cfa x29, 16
	.cfi_offset x29, -16
	.cfi_offset x30, -8
	.endm

	/* Leaves the hook in x0, and the saved call in x1. */
	.macro	save_call
	LANDING_PAD
	stp	x29, x30, [sp, -16]!
	.cfi_def_cfa_offset 16
	mov	x29, sp
	frame_is_set_up
	sub	sp, sp, SAVED_SIZE
	move_integers stp
	move_vectors stp
	mov	x0, x16
	mov	x1, sp
	.endm

	/* The personality routine covers the call alone, so that it runs once for each recorded call
	 * that is unwound, and for no other. */
	.macro	make_recorded_call
	.cfi_endproc
	.cfi_startproc
	.cfi_personality PCREL_SDATA4, trampoline_personality
	frame_is_set_up
	blr	x17
	.cfi_endproc
	.cfi_startproc
	frame_is_set_up
	.endm
