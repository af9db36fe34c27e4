/* An idle worker's calls come here. They go straight on to the real function until its leader
 * starts a span; see runtime/span/leader.h. */
#include "asm_offsets.h"

	.text
	.p2align 5
	.globl	await_leader
	.hidden	await_leader
	.type	await_leader, @function
await_leader:
	.cfi_startproc
	endbr64
	mov	leader_watch + WATCH_CHANGES(%rip), %r10
	mov	(%r10), %r10d
	cmp	leader_watch + WATCH_SEEN(%rip), %r10d
	jne	trampoline
	jmp	*HOOK_TARGET(%r11)
	.cfi_endproc
	.size	await_leader, . - await_leader

	.section .note.GNU-stack, "", @progbits
