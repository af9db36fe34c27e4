/* What the trampolines share. */
#include "asm_offsets.h"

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
1:	push	CALLERS_STACK_WORDS - 8(%rbp, %r10, 8)
	push	CALLERS_STACK_WORDS - 16(%rbp, %r10, 8)
	sub	$2, %r10d
	jnz	1b
2:
	.endm

	.macro	set_up_frame
	endbr64
	push_frame
	.endm

	.macro	push_frame
	push	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	mov	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	sub	$SAVED_SIZE, %rsp
	move_integers save
	save	%r11, SAVED_HOOK
	.endm

	.macro	frame_is_set_up
	.cfi_def_cfa %rbp, 16
	.cfi_offset %rbp, -16
	.endm

	/* The personality routine covers the call alone, so that it runs once for each recorded call
	 * that is unwound, and for no other. */
	.macro	make_recorded_call
	copy_stack_words
	.cfi_endproc
	.cfi_startproc
	.cfi_personality PCREL_SDATA4, trampoline_personality
	frame_is_set_up
	call	*HOOK_TARGET(%r11)
	.cfi_endproc
	.cfi_startproc
	frame_is_set_up
	.endm

	.macro	leave_frame instruction:vararg
	.cfi_remember_state
	leave
	.cfi_def_cfa %rsp, 8
	.cfi_restore %rbp
	\instruction
	.cfi_restore_state
	.endm

	.macro	read_counter
	rdtsc
	shl	$32, %rdx
	or	%rdx, %rax
	.endm

	/* Puts the thread in %r10. */
	.macro	find_idle_thread otherwise
	mov	this_thread@gottpoff(%rip), %r10
	mov	%fs:(%r10), %r10
	test	%r10, %r10
	jz	\otherwise
	cmpq	$0, THREAD_BUSY(%r10)
	jne	\otherwise
	.endm

	/* The thread is in %r10. */
	.macro	become_idle
	movq	$0, THREAD_BUSY(%r10)
	.endm

	/* See runtime/mapping.h. It may raise SIGBUS, so it must follow the test of slow_path_due,
	 * which turns away any thread that might be blocking that signal. */
	.macro	require_intact_file otherwise
	mov	mapping_sentinel + SENTINEL_WORD(%rip), %rax
	mov	(%rax), %rax
	cmp	mapping_sentinel + SENTINEL_EXPECTED(%rip), %rax
	jne	\otherwise
	.endm

	.macro	require_writable_counter otherwise
	cmpq	$0, THREAD_SLOW_PATH_DUE(%r10)
	je	\otherwise
	require_intact_file \otherwise
	.endm

	.macro	tell_and_return function
	lea	SAVED(0), %rdi
	call	\function
	move_results load
	leave_frame ret
	.endm
