/* Carries a call to its real function with every register and stack word as the caller left them,
 * and tells the recorder before and after. The return address is never replaced, so debuggers,
 * unwinders and shadow stacks see an ordinary frame. */
#include "hook/thunks.h"
#include "record/machine.h"

#define SAVED(offset) ((offset) - SAVED_SIZE)(%rbp)
#define CALLERS_STACK_WORDS 16
#define PCREL_SDATA4 0x1b

	.macro	move_integers op
	\op	%rdi, SAVED_INTEGER
	\op	%rsi, SAVED_INTEGER+8
	\op	%rdx, SAVED_INTEGER+16
	\op	%rcx, SAVED_INTEGER+24
	\op	%r8, SAVED_INTEGER+32
	\op	%r9, SAVED_INTEGER+40
	.endm

	/* %al counts the vector registers of a variadic call. */
	.macro	move_vectors op
	\op	%rax, SAVED_VARIADIC_COUNT
	.irp	n, 0, 1, 2, 3, 4, 5, 6, 7
	\op	%xmm\n, SAVED_VECTOR+8*\n
	.endr
	.endm

	.macro	move_results op
	\op	%rax, SAVED_RESULT_INTEGER
	\op	%rdx, SAVED_RESULT_INTEGER+8
	\op	%xmm0, SAVED_RESULT_VECTOR
	\op	%xmm1, SAVED_RESULT_VECTOR+8
	.endm

	.macro	save register, offset
	movq	\register, SAVED(\offset)
	.endm

	.macro	load register, offset
	movq	SAVED(\offset), \register
	.endm

	.macro	copy_stack_words
	movzbl	HOOK_STACK_WORDS(%r11), %r10d
	test	%r10d, %r10d
	jz	2f
	test	$1, %r10b
	jz	1f
	push	$0
1:	push	CALLERS_STACK_WORDS - 8(%rbp, %r10, 8)
	dec	%r10d
	jnz	1b
2:
	.endm

	.macro	tell_and_return function
	move_results save
	lea	SAVED(0), %rdi
	call	\function
	move_results load
	.cfi_remember_state
	leave
	.cfi_def_cfa %rsp, 8
	.cfi_restore %rbp
	ret
	.cfi_restore_state
	.endm

	.macro	frame_is_set_up
	.cfi_def_cfa %rbp, 16
	.cfi_offset %rbp, -16
	.endm

	.text
	.p2align 6
	.type	trampoline, @function
trampoline:
	.cfi_startproc
	push	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	mov	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	sub	$SAVED_SIZE, %rsp
	move_integers save
	save	%r11, SAVED_HOOK
	cmpb	$0, HOOK_INTEGERS_ONLY(%r11)
	je	.Lsave_vectors
.Lenter:
	mov	%r11, %rdi
	mov	%rsp, %rsi
	call	call_enter
	load	%r11, SAVED_HOOK
	mov	%eax, %r10d
	move_integers load
	cmpb	$0, HOOK_INTEGERS_ONLY(%r11)
	je	.Lload_vectors
.Lforward:
	cmp	$CALL_RECORDED, %r10d
	jne	.Lunrecorded
	copy_stack_words
	.cfi_endproc

	/* The personality routine covers this instruction alone, so that it runs once for each
	 * recorded call that is unwound, and for no other. */
	.cfi_startproc
	.cfi_personality PCREL_SDATA4, trampoline_personality
	frame_is_set_up
	call	*HOOK_TARGET(%r11)
	.cfi_endproc

	.cfi_startproc
	frame_is_set_up
	tell_and_return call_leave
.Lsave_vectors:
	move_vectors save
	jmp	.Lenter
.Lload_vectors:
	move_vectors load
	jmp	.Lforward
.Lfollowed:
	copy_stack_words
	call	*HOOK_TARGET(%r11)
	tell_and_return call_followed
.Lunrecorded:
	cmp	$CALL_FOLLOWED, %r10d
	je	.Lfollowed
	leave
	.cfi_def_cfa %rsp, 8
	.cfi_restore %rbp
	jmp	*HOOK_TARGET(%r11)
	.cfi_endproc
	.size	trampoline, . - trampoline

	/* The jump is spelled out so that the assembler cannot shorten it. */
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
	.byte	0xe9
	.long	trampoline - . - 4
	.set	.Lhook, .Lhook + HOOK_SIZE
	.endr
	.cfi_endproc
	.size	thunks, . - thunks

	.section .note.GNU-stack, "", @progbits
