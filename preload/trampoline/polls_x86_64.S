/* Counts a poll and jumps to the real function; see record/counting/polls.h. Anything unusual goes
 * to the C recorder. Polls take only integers and pointers, so %rax is free. */
#include "trampoline/trampoline_x86_64.inc"

#define SELF %r10
#define CALLER %r8
#define SITE %r9
#define PATH %r8 /* once the site has been found */

	/* They are kept below the stack pointer, where a signal's frame does not go. */
	.macro	restore_arguments
	become_idle
	mov	-8(%rsp), %rcx
	mov	-16(%rsp), %r8
	mov	-24(%rsp), %r9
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
	mov	%r8, -16(%rsp)
	mov	%r9, -24(%rsp)
	mov	%rsp, THREAD_BUSY(SELF)
	mov	THREAD_PATHS(SELF), SITE
	test	SITE, SITE
	jz	.Lenter_in_c
	lea	TABLE_ROOT(SITE), CALLER
	cmpl	$0, THREAD_DEPTH(SELF)
	jne	.Lfind_caller
.Lhas_caller:
	mov	(%rsp), %rcx
	imul	$SITE_HASH_FACTOR, %ecx, %eax
	shr	$32 - SITE_BUCKET_BITS, %eax
	mov	PATH_SITES(CALLER, %rax, 8), SITE
	mov	HOOK_SPEC(%r11), %rax
.Lprobe:
	test	SITE, SITE
	jz	.Lenter_in_c
	cmp	PATH_SITE_RETURN_ADDRESS(SITE), %rcx
	jne	.Lprobe_further
	cmp	PATH_SITE_SPEC(SITE), %rax
	jne	.Lprobe_further
	mov	PATH_SITE_PATH(SITE), PATH
	test	PATH, PATH
	jz	.Lenter_in_c
	cmpq	$0, THREAD_SLOW_PATH_DUE(SELF)
	je	.Lenter_in_c
	require_intact_file .Lenter_in_c
	mov	PATH_COUNTER(PATH), %r9
	mov	COUNTER_CALLS(%r9), %rax
	cmp	PATH_NEXT_TIMED(PATH), %rax
	jae	.Lenter_in_c
	inc	%rax
	mov	%rax, COUNTER_CALLS(%r9)
	restore_arguments
	jmp	*HOOK_TARGET(%r11)

.Lprobe_further:
	mov	PATH_SITE_NEXT(SITE), SITE
	jmp	.Lprobe

.Lfind_caller:
	cmpl	$0, THREAD_COUNTED_DEPTH(SELF)
	jne	.Lenter_in_c
	imul	$FRAME_SIZE, THREAD_DEPTH(SELF), %ecx
	lea	THREAD_NO_FRAME(SELF, %rcx), %rcx
	mov	FRAME_PATH(%rcx), CALLER
	test	CALLER, CALLER
	jz	.Lenter_in_c
	cmp	FRAME_SAVED(%rcx), %rsp
	jae	.Lenter_in_c
	cmpb	$0, FRAME_HAS_COUNTED_CALLS(%rcx)
	jne	.Lhas_caller
.Lenter_in_c:
	restore_arguments
	jmp	trampoline
	.cfi_endproc
	.size	count_poll, . - count_poll

	.section .note.GNU-stack, "", @progbits
