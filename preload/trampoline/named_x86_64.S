/* The trampoline for a function of unknown type; see record/named_calls.h. Any vector or x87
 * register may hold an argument or a result, so XSAVE keeps them all, at their full width. */
#include "trampoline/trampoline_x86_64.inc"

/* x87, SSE, and the upper parts of ymm0 to ymm15 and of zmm0 to zmm15. */
#define COMPONENTS 0x47
#define XSAVE_HEADER 512
/* The last component ends here on Intel's processors, and sooner on AMD's. */
#define XSAVE_SIZE 1664

/* The vector slots of the saved call are free. */
#define STATIC_CHAIN SAVED_VECTOR

	/* These two overwrite %rax and %rdx. The area is given up before the function is called. */
	.macro	save_state
	lea	SAVED(-XSAVE_SIZE), %rsp
	and	$-64, %rsp
	cmpb	$0, named_trampoline_has_xsave(%rip)
	jne	1f
	fxsave64 (%rsp)
	jmp	2f
1:	xor	%edx, %edx
	.irp	n, 0, 1, 2, 3, 4, 5, 6, 7
	mov	%rdx, XSAVE_HEADER + 8 * \n(%rsp)
	.endr
	mov	$COMPONENTS, %eax
	xsave64	(%rsp)
2:
	.endm

	.macro	restore_state
	cmpb	$0, named_trampoline_has_xsave(%rip)
	jne	1f
	fxrstor64 (%rsp)
	jmp	2f
1:	xor	%edx, %edx
	mov	$COMPONENTS, %eax
	xrstor64 (%rsp)
2:
	.endm

	.macro	load_arguments
	move_integers load
	load	%rax, SAVED_VARIADIC_COUNT
	load	%r10, STATIC_CHAIN
	load	%r11, SAVED_HOOK
	.endm

	.text
	.p2align 6
	.globl	named_trampoline
	.hidden	named_trampoline
	.type	named_trampoline, @function
named_trampoline:
	.cfi_startproc
	set_up_frame
	save	%rax, SAVED_VARIADIC_COUNT
	save	%r10, STATIC_CHAIN
	save_state
	mov	%r11, %rdi
	lea	SAVED(0), %rsi
	call	named_call_enter
	movslq	%eax, %rcx
	restore_state
	test	%rcx, %rcx
	js	.Lunrecorded

	/* The copy is aligned as the original is, to 64 bytes, for vectors passed on the stack. */
	lea	CALLERS_STACK_WORDS(%rbp), %rsi
	lea	CALLERS_STACK_WORDS + SAVED_SIZE + 63(, %rcx, 8), %rax
	and	$-64, %rax
	mov	%rsi, %rdi
	sub	%rax, %rdi
	mov	%rdi, %rsp
	rep movsq
	load_arguments
	.cfi_endproc

	.cfi_startproc
	.cfi_personality PCREL_SDATA4, trampoline_personality
	frame_is_set_up
	call	*HOOK_TARGET(%r11)
	.cfi_endproc

	.cfi_startproc
	frame_is_set_up
	save	%rax, SAVED_RESULT_INTEGER
	save	%rdx, SAVED_RESULT_INTEGER+8
	save_state
	lea	SAVED(0), %rdi
	call	call_leave
	restore_state
	load	%rax, SAVED_RESULT_INTEGER
	load	%rdx, SAVED_RESULT_INTEGER+8
	leave_frame ret
.Lunrecorded:
	load_arguments
	leave_frame jmp *HOOK_TARGET(%r11)
	.cfi_endproc
	.size	named_trampoline, . - named_trampoline

	.bss
	.globl	named_trampoline_has_xsave
	.hidden	named_trampoline_has_xsave
named_trampoline_has_xsave:
	.zero	1

	.section .note.GNU-stack, "", @progbits
