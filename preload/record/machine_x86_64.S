/* machine_call_on_stack(function, argument, top), of record/machine.h. */
	.text
	.globl	machine_call_on_stack
	.hidden	machine_call_on_stack
	.type	machine_call_on_stack, @function
machine_call_on_stack:
	.cfi_startproc
	push	%rbp
	.cfi_def_cfa_offset 16
	.cfi_offset %rbp, -16
	mov	%rsp, %rbp
	.cfi_def_cfa_register %rbp
	mov	%rdi, %rax
	mov	%rsi, %rdi
	mov	%rdx, %rsp
	call	*%rax
	leave
	.cfi_def_cfa %rsp, 8
	ret
	.cfi_endproc
	.size	machine_call_on_stack, . - machine_call_on_stack

	.section .note.GNU-stack, "", @progbits
