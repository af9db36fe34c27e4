/* void call_with_registers(struct registers *in, struct registers *out, long vector_bytes)
 *
 * Loads every register that a call may change from `in`, calls ddot_ on a misaligned stack, and
 * stores them in `out`. This ddot_ changes only %xmm0 and %r9, and its caller knows it. */
#define MASKS 72
#define VECTORS 128

	.macro	move op, register, offset
	.if	is_loading
	\op	\offset(%rbx), \register
	.else
	\op	\register, \offset(%rbx)
	.endif
	.endm

	.macro	move_all
	.set	at, 0
	.irp	name, rdi, rsi, rdx, rcx, r8, r9, r10, r11, rax
	move	movq, %\name, at
	.set	at, at + 8
	.endr
	cmp	$32, %r13
	ja	2f
	je	1f
	.irp	n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	move	movups, %xmm\n, VECTORS+64*\n
	.endr
	jmp	3f
1:	.irp	n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	move	vmovups, %ymm\n, VECTORS+64*\n
	.endr
	jmp	3f
2:	.irp	n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	move	vmovups, %zmm\n, VECTORS+64*\n
	.endr
	.irp	n, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
	move	vmovups, %zmm\n, VECTORS+64*\n
	.endr
	.irp	n, 0, 1, 2, 3, 4, 5, 6, 7
	move	kmovw, %k\n, MASKS+2*\n
	.endr
3:
	.endm

	.text
	.globl	call_with_registers
	.type	call_with_registers, @function
call_with_registers:
	push	%rbx
	push	%r12
	push	%r13
	push	%r13
	mov	%rdi, %rbx
	mov	%rsi, %r12
	mov	%rdx, %r13
	.set	is_loading, 1
	move_all
	call	ddot_
	mov	%r12, %rbx
	.set	is_loading, 0
	move_all
	pop	%r13
	pop	%r13
	pop	%r12
	pop	%rbx
	ret
	.size	call_with_registers, . - call_with_registers

	.type	ddot_, @function
ddot_:
	movsd	(%rsi), %xmm0
	mulsd	(%rcx), %xmm0
	add	%r10, %r9
	add	%r11, %r9
	add	%rax, %r9
	ret
	.size	ddot_, . - ddot_

	.section .note.GNU-stack, "", @progbits
