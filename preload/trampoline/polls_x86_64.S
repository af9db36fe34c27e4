/* Counts and times a poll; see record/counting/polls.h. Anything unusual goes to the C recorder.
 * Polls take only integers and pointers, so %rax is free, and they return an integer. */
#include "trampoline/trampoline_x86_64.inc"

#define SELF %r10
#define CALLER %rcx
#define SITE %rcx /* once the caller has been found */
#define COUNTER %rcx
#define TABLE %rdx
#define RESULT %r8
#define TICKS %r9

	/* Two arguments are kept below the stack pointer, where a signal's frame does not go. */
	.macro	restore_arguments
	become_idle
	mov	-8(%rsp), %rcx
	mov	-16(%rsp), %rdx
	.endm

	.text
	.p2align 6
	.globl	count_poll
	.hidden	count_poll
	.type	count_poll, @function
count_poll:
	.cfi_startproc
	endbr64
	find_idle_thread trampoline
	mov	%rcx, -8(%rsp)
	mov	%rdx, -16(%rsp)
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
	require_writable_counter .Lenter_in_c
	read_counter
	cmp	PATH_SITE_POLLS_UNTIL(SITE), %rax
	jae	.Lenter_in_c
	mov	PATH_SITE_COUNTER(SITE), COUNTER
	incq	COUNTER_CALLS(COUNTER)
	mov	THREAD_PATHS(SELF), TABLE
	mov	%rax, TABLE_POLL_START(TABLE)
	mov	COUNTER, TABLE_POLL_COUNTER(TABLE)
	mov	%rsp, TABLE_POLL_POSITION(TABLE)
	restore_arguments
	sub	$8, %rsp
	.cfi_adjust_cfa_offset 8
	call	*HOOK_TARGET(%r11)
	add	$8, %rsp
	.cfi_adjust_cfa_offset -8

	/* The call may have run the program's code, which may have ended the trace or forked. */
	mov	%rax, RESULT
	read_counter
	mov	%rax, TICKS
	find_idle_thread .Lreturn
	mov	%rsp, THREAD_BUSY(SELF)
	mov	THREAD_PATHS(SELF), TABLE
	test	TABLE, TABLE
	jz	.Lend_work
	cmp	TABLE_POLL_POSITION(TABLE), %rsp
	jne	.Lend_work
	movq	$0, TABLE_POLL_POSITION(TABLE)
	require_writable_counter .Lend_work
	sub	TABLE_POLL_START(TABLE), TICKS
	jb	.Lend_work
	mov	TABLE_POLL_COUNTER(TABLE), COUNTER
	add	TICKS, COUNTER_TICKS(COUNTER)
	incq	COUNTER_TIMED_CALLS(COUNTER)
.Lend_work:
	become_idle
.Lreturn:
	mov	RESULT, %rax
	ret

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
	restore_arguments
	jmp	trampoline
	.cfi_endproc
	.size	count_poll, . - count_poll

	.section .note.GNU-stack, "", @progbits
