/* Carries a call to its real function with every register and stack word as the caller left them,
 * and tells the recorder before and after. The return address is never replaced, so debuggers,
 * unwinders and shadow stacks see an ordinary frame. */
#include "trampoline/trampoline_x86_64.inc"

	.text
	.p2align 6
	.globl	trampoline, trampoline_with_frame
	.hidden	trampoline, trampoline_with_frame
	.type	trampoline, @function
trampoline:
	.cfi_startproc
	set_up_frame
trampoline_with_frame:
	move_vectors save
	mov	%r11, %rdi
	mov	%rsp, %rsi
	call	call_enter
	mov	%eax, %r10d
	load	%r11, SAVED_HOOK
	move_integers load
	move_vectors load
	cmp	$CALL_RECORDED, %r10d
	jne	.Lunrecorded
	make_recorded_call
	move_results save
	tell_and_return call_leave
.Lunrecorded:
	cmp	$CALL_FOLLOWED, %r10d
	je	.Lfollowed
	leave_frame jmp *HOOK_TARGET(%r11)
.Lfollowed:
	copy_stack_words
	call	*HOOK_TARGET(%r11)
	move_results save
	tell_and_return call_followed
	.cfi_endproc
	.size	trampoline, . - trampoline

	.p2align 4
	.globl	thunks
	.hidden	thunks
	.type	thunks, @function
thunks:
	.cfi_startproc
	.set	.Lhook, 0
	.rept	THUNK_COUNT
	endbr64
	lea	hooks + .Lhook(%rip), %r11
	jmp	*HOOK_ENTRY(%r11)
	int3
	int3
	.set	.Lhook, .Lhook + HOOK_SIZE
	.endr
	.cfi_endproc
	.size	thunks, . - thunks

	.section .note.GNU-stack, "", @progbits
