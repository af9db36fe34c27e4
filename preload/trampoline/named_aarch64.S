/* The trampoline for a function of unknown type; see record/named_calls.h. Functions that use the
 * vector or SVE conventions never come here, so the usual registers are all that must be kept. */
#include "trampoline/trampoline_aarch64.inc"

	.text
	.p2align 6
	.globl	named_trampoline
	.hidden	named_trampoline
	.type	named_trampoline, %function
named_trampoline:
	.cfi_startproc
	save_call
	bl	named_call_enter
	mov	w9, w0
	move_integers ldp
	move_vectors ldp
	ldr	x17, [x16, HOOK_TARGET]
	tbnz	w9, 31, .Lunrecorded
	copy_words
	make_recorded_call
	tell_and_return call_leave
.Lunrecorded:
	leave_by br x17
	.cfi_endproc
	.size	named_trampoline, . - named_trampoline

	.section .note.GNU-stack, "", %progbits
