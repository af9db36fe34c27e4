/* Carries a call to its real function with every register and stack word as the caller left them,
 * and tells the recorder before and after. The return address is never replaced, so debuggers,
 * unwinders and pointer authentication see an ordinary frame. A thunk leaves its hook in x16. Jumps
 * go through x17, which a landing pad accepts as it does from a PLT. */
#include "trampoline/trampoline_aarch64.inc"

	.text
	.p2align 6
	.globl	trampoline
	.hidden	trampoline
	.type	trampoline, %function
trampoline:
	.cfi_startproc
	save_call
	bl	call_enter
	mov	w12, w0
	move_integers ldp
	move_vectors ldp
	ldr	x17, [x16, HOOK_TARGET]
	cmp	w12, CALL_RECORDED
	b.ne	.Lunrecorded
	copy_stack_words
	make_recorded_call
	tell_and_return call_leave
.Lfollowed:
	copy_stack_words
	blr	x17
	tell_and_return call_followed
.Lunrecorded:
	cmp	w12, CALL_FOLLOWED
	b.eq	.Lfollowed
	leave_by br x17
	.cfi_endproc
	.size	trampoline, . - trampoline

	.p2align 4
	.globl	thunks
	.hidden	thunks
	.type	thunks, %function
thunks:
	.cfi_startproc
	.set	.Lhook, 0
	.rept	THUNK_COUNT
	LANDING_PAD
	adrp	x16, hooks + .Lhook
	add	x16, x16, :lo12:hooks + .Lhook
	b	.Lto_entry
	.set	.Lhook, .Lhook + HOOK_SIZE
	.endr
.Lto_entry:
	ldr	x17, [x16, HOOK_ENTRY]
	br	x17
	.cfi_endproc
	.size	thunks, . - thunks

	.section .note.GNU-stack, "", %progbits
