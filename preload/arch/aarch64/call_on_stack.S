/* machine_call_on_stack and machine_abandon_stack, of arch/machine.h. The frame pointer is kept
 * at the top of the other stack. */
#include "arch/machine.h"

#define FRAME_SIZE 160

	.macro	move_callers_registers op
	\op	x19, x20, [x29, 16]
	\op	x21, x22, [x29, 32]
	\op	x23, x24, [x29, 48]
	\op	x25, x26, [x29, 64]
	\op	x27, x28, [x29, 80]
	\op	d8, d9, [x29, 96]
	\op	d10, d11, [x29, 112]
	\op	d12, d13, [x29, 128]
	\op	d14, d15, [x29, 144]
	.endm

	.text
	.p2align 2
	.globl	machine_call_on_stack
	.hidden	machine_call_on_stack
	.type	machine_call_on_stack, %function
machine_call_on_stack:
	.cfi_startproc
	LANDING_PAD
	stp	x29, x30, [sp, -FRAME_SIZE]!
	.cfi_def_cfa_offset FRAME_SIZE
	.cfi_offset x29, -FRAME_SIZE
	.cfi_offset x30, 8 - FRAME_SIZE
	mov	x29, sp
	.cfi_def_cfa_register x29
	move_callers_registers stp
	mov	x16, x0
	mov	x0, x1
	sub	sp, x2, 16
	str	x29, [sp]
	blr	x16
	mov	w0, 1
.Lreturn:
	mov	sp, x29
	move_callers_registers ldp
	ldp	x29, x30, [sp], FRAME_SIZE
	.cfi_def_cfa sp, 0
	.cfi_restore x29
	.cfi_restore x30
	ret
	.cfi_endproc
	.size	machine_call_on_stack, . - machine_call_on_stack

	.globl	machine_abandon_stack
	.hidden	machine_abandon_stack
	.type	machine_abandon_stack, %function
machine_abandon_stack:
	LANDING_PAD
	ldr	x29, [x0, -16]
	mov	w0, 0
	b	.Lreturn
	.size	machine_abandon_stack, . - machine_abandon_stack

	.section .note.GNU-stack, "", %progbits
