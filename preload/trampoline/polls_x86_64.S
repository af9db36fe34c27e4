/* Counts a poll and jumps to the real function; see record/counting/polls.h. Anything unusual goes
 * to the C recorder. Polls take only integers and pointers, so %rax is free. */
#include "trampoline/trampoline_x86_64.inc"

#define SELF %r10
#define CALLER %rcx
#define SITE %rcx /* once the caller has been found */

	/* %rcx is kept below the stack pointer, where a signal's frame does not go. */
	.macro	restore_argument
	become_idle
	mov	-8(%rsp), %rcx
	.endm

	.text
	.p2align 6
	.globl	count_poll
	.hidden	count_poll
	.type	count_poll, @function
count_poll:
	.cfi_startproc
	endbr64
	mov	this_thread@gottpoff(%rip), SELF
	mov	%fs:(SELF), SELF
	test	SELF, SELF
	jz	trampoline
	cmpq	$0, THREAD_BUSY(SELF)
	jne	trampoline
	mov	%rcx, -8(%rsp)
	mov	%rsp, THREAD_BUSY(SELF)
	cmpl	$0, THREAD_DEPTH(SELF)
	jne	.Lfind_caller
	mov	THREAD_PATHS(SELF), CALLER
	test	CALLER, CALLER
	jz	.Lenter_in_c
	add	$TABLE_ROOT, CALLER
.Lhas_caller:
	imul	$SITE_HASH_FACTOR, (%rsp), %eax
	shr	$32 - SITE_BUCKET_BITS, %eax
	mov	PATH_SITES(CALLER, %rax, 8), SITE
.Lprobe:
	test	SITE, SITE
	jz	.Lenter_in_c
	mov	(%rsp), %rax
	cmp	PATH_SITE_RETURN_ADDRESS(SITE), %rax
	jne	.Lprobe_further
	mov	HOOK_SPEC(%r11), %rax
	cmp	PATH_SITE_SPEC(SITE), %rax
	jne	.Lprobe_further
	cmpl	$0, PATH_SITE_CALLS_UNTIL_TIMED(SITE)
	je	.Lenter_in_c
	cmpq	$0, THREAD_SLOW_PATH_DUE(SELF)
	je	.Lenter_in_c
	require_intact_file .Lenter_in_c
	decl	PATH_SITE_CALLS_UNTIL_TIMED(SITE)
	mov	PATH_SITE_COUNTER(SITE), %rax
	incq	COUNTER_CALLS(%rax)
	restore_argument
	jmp	*HOOK_TARGET(%r11)

.Lprobe_further:
	mov	PATH_SITE_NEXT(SITE), SITE
	jmp	.Lprobe

.Lfind_caller:
	cmpl	$0, THREAD_COUNTED_DEPTH(SELF)
	jne	.Lenter_in_c
	imul	$FRAME_SIZE, THREAD_DEPTH(SELF), %eax
	lea	THREAD_NO_FRAME(SELF, %rax), %rax
	mov	FRAME_PATH(%rax), CALLER
	test	CALLER, CALLER
	jz	.Lenter_in_c
	cmp	FRAME_SAVED(%rax), %rsp
	jae	.Lenter_in_c
	cmpb	$0, FRAME_HAS_COUNTED_CALLS(%rax)
	jne	.Lhas_caller
.Lenter_in_c:
	restore_argument
	jmp	trampoline
	.cfi_endproc
	.size	count_poll, . - count_poll

	.section .note.GNU-stack, "", @progbits
