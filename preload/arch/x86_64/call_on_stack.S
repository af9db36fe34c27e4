/* machine_call_on_stack and machine_abandon_stack, of arch/machine.h. The frame pointer is kept
 * at the top of the other stack. The x87 unit is set aside too, since printf and strtod take the
 * rounding mode from it. */
#define X87_STATE -72(%rbp)

	.macro	move_callers_registers op
	\op	%rbx, -8
	\op	%r12, -16
	\op	%r13, -24
	\op	%r14, -32
	\op	%r15, -40
	.endm

	.macro	save register, offset
	mov	\register, \offset(%rbp)
	.endm

	.macro	load register, offset
	mov	\offset(%rbp), \register
	.endm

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
	sub	$80, %rsp
	move_callers_registers save
	fnstenv	X87_STATE
	fninit
	mov	%rdi, %rax
	mov	%rsi, %rdi
	lea	-16(%rdx), %rsp
	mov	%rbp, (%rsp)
	call	*%rax
	mov	$1, %eax
.Lreturn:
	fldenv	X87_STATE
	move_callers_registers load
	leave
	.cfi_def_cfa %rsp, 8
	.cfi_restore %rbp
	ret
	.cfi_endproc
	.size	machine_call_on_stack, . - machine_call_on_stack

	.globl	machine_abandon_stack
	.hidden	machine_abandon_stack
	.type	machine_abandon_stack, @function
machine_abandon_stack:
	mov	-16(%rdi), %rbp
	xor	%eax, %eax
	jmp	.Lreturn
	.size	machine_abandon_stack, . - machine_abandon_stack

	.section .note.GNU-stack, "", @progbits
