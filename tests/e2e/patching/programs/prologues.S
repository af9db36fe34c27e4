/* Functions with idamax's arguments and awkward first instructions. */
	.macro	function name
	.globl	\name
	.type	\name, @function
\name:
	.cfi_startproc
	.endm

	/* The padding keeps a function from being taken for a stub. */
	.macro	end name
	.fill	17, 1, 0xcc
	.cfi_endproc
	.size	\name, . - \name
	.endm

	.text
	/* Returns 40 + n, through a RIP-relative operand that an immediate follows. */
	function isamax_
	endbr64
	imul	$2, twenty(%rip), %eax
	add	(%rdi), %eax
	ret
	end	isamax_

	/* Returns 1 if n is positive, and otherwise 0. Its jump will straddle two words. */
	.p2align 3
	.fill	6, 1, 0xcc
	function idamax_
	cmpl	$0, (%rdi)
	jle	1f
	mov	$1, %eax
	ret
1:	xor	%eax, %eax
	ret
	end	idamax_

	/* Returns 1 + unwind_or_return(n). */
	function icamax_
	push	%rbx
	.cfi_adjust_cfa_offset 8
	call	unwind_or_return
	inc	%eax
	pop	%rbx
	.cfi_adjust_cfa_offset -8
	ret
	end	icamax_

	/* Returns n, by a loop that goes back into its first five bytes. */
	function izamax_
	xor	%eax, %eax
1:	inc	%eax
	cmp	(%rdi), %eax
	jl	1b
	ret
	end	izamax_

	.section .rodata
twenty:	.long	20

	.section .note.GNU-stack, "", @progbits
