/* Counts a tiny nested call without leaving assembly; see record/counting/counting.h. A call that is
 * to be recorded goes on to the fast path, and anything unusual to the C recorder. */
#include "trampoline/trampoline_x86_64.inc"

#define SELF %r10
#define CALLER %r8
#define SITE %r9
#define PATH %r8 /* once the sizes have passed */
/* The return takes the caller's path from here. Taken from the call's own path, it would make each
 * call wait for the last one's search. */
#define SAVED_CALLER SAVED_VARIADIC_COUNT

	/* Sets %rcx to the innermost frame. */
	.macro	find_frame
	imul	$FRAME_SIZE, THREAD_DEPTH(SELF), %ecx
	lea	THREAD_NO_FRAME(SELF, %rcx), %rcx
	.endm

	/* It is assembled for each way of passing sizes, and each number of them, so that their checks
	 * need no loop. It changes no argument register but %rcx, %r8 and %r9. */
	.macro	counting_entry name, move, indirect, sizes
	.p2align 6
	.type	\name, @function
\name:
	.cfi_startproc
	endbr64
	mov	this_thread@gottpoff(%rip), SELF
	mov	%fs:(SELF), SELF
	test	SELF, SELF
	jz	trampoline
	cmpl	$0, THREAD_DEPTH(SELF)
	je	outermost_call
	cmpq	$0, THREAD_BUSY(SELF)
	jne	trampoline
	push_frame
	.if	!\indirect
	save	%xmm0, SAVED_VECTOR
	save	%xmm1, SAVED_VECTOR+8
	.endif
	mov	%rsp, THREAD_BUSY(SELF)
	mov	THREAD_SCOPE(SELF), CALLER
	test	CALLER, CALLER
	jz	.Lfind_caller\@
.Lhas_caller\@:
	save	CALLER, SAVED_CALLER
	cmp	PATH_SAVED(CALLER), %rsp
	jae	.Lenter_in_c
	mov	8(%rbp), %rcx
	imul	$SITE_HASH_FACTOR, %ecx, %eax
	shr	$32 - SITE_BUCKET_BITS, %eax
	mov	PATH_SITES(CALLER, %rax, 8), SITE
	mov	HOOK_SPEC(%r11), %rax
.Lprobe\@:
	test	SITE, SITE
	jz	.Lnew_site
	cmp	PATH_SITE_RETURN_ADDRESS(SITE), %rcx
	jne	.Lprobe_further\@
	cmp	PATH_SITE_SPEC(SITE), %rax
	jne	.Lprobe_further\@
	mov	PATH_SITE_PATH(SITE), PATH
	test	PATH, PATH
	jz	.Lout_of_range

	.set	.Lsize, 0
	.rept	\sizes
	movzwl	PATH_SITE_SIZE_OFFSETS + 2 * .Lsize(SITE), %eax
	.if	\indirect
	mov	(%rsp, %rax), %rax
	cmp	$LOWEST_ADDRESS, %rax
	jb	.Lenter_in_c
	\move	(%rax), %rax
	.else
	\move	(%rsp, %rax), %rax
	.endif
	sub	PATH_SITE_RANGES + RANGE_SIZE * .Lsize + RANGE_LOW(SITE), %rax
	cmp	PATH_SITE_RANGES + RANGE_SIZE * .Lsize + RANGE_SPAN(SITE), %rax
	ja	.Lout_of_range
	.set	.Lsize, .Lsize + 1
	.endr

	require_writable_counter .Lenter_in_c
	subl	$1, PATH_SITE_CALLS_UNTIL_TIMED(SITE)
	jl	.Lenter_in_c
	cmpq	$0, THREAD_SCOPE(SELF)
	je	.Lmark_caller\@
.Lcount\@:
	mov	PATH_SITE_COUNTER(SITE), %rax
	addq	$1, COUNTER_CALLS(%rax)
	mov	%rsp, PATH_SAVED(PATH)
	mov	PATH, THREAD_SCOPE(SELF)
	incl	THREAD_COUNTED_DEPTH(SELF)
	become_idle
	load	%rcx, SAVED_INTEGER+24
	load	%r8, SAVED_INTEGER+32
	load	%r9, SAVED_INTEGER+40
	make_recorded_call

	/* If the call has been given a frame meanwhile, no counted call is open. */
	mov	this_thread@gottpoff(%rip), SELF
	mov	%fs:(SELF), SELF
	lea	SAVED(0), %rsi
	test	SELF, SELF
	jz	.Lleave_in_c
	cmpq	$0, THREAD_BUSY(SELF)
	jne	.Lleave_in_c
	mov	%rsi, THREAD_BUSY(SELF)
	mov	THREAD_COUNTED_DEPTH(SELF), %r11d
	sub	$1, %r11d
	jb	.Ldecline_return
	mov	THREAD_SCOPE(SELF), PATH
	cmp	PATH_SAVED(PATH), %rsi
	jne	.Ldecline_return
	movzwl	PATH_STATUS_OFFSET(PATH), %ecx
	test	%ecx, %ecx
	jnz	.Lcheck_status\@
.Lcheck_real\@:
	movzwl	PATH_REAL_OFFSET(PATH), %ecx
	test	%ecx, %ecx
	jnz	.Lhas_real\@
	end_counted_call

.Lhas_real\@:
	mov	(%rsi, %rcx), %rdi
	cmp	$LOWEST_ADDRESS, %rdi
	jb	.Lcheck_outputs
	movzwl	PATH_REAL_DISPLACEMENT(PATH), %ecx
	mov	(%rdi, %rcx), %edi
	not	%edi
	test	PATH_REAL_MASK(PATH), %edi
	jz	.Ldecline_return
	end_counted_call

.Lcheck_status\@:
	cmp	$CHECKS_A_RESULT, %ecx
	je	.Lcheck_outputs
	mov	(%rsi, %rcx), %rdi
	cmp	$LOWEST_ADDRESS, %rdi
	jb	.Lcheck_outputs
	cmpl	$0, (%rdi)
	je	.Lcheck_real\@
	jmp	.Ldecline_return

.Lprobe_further\@:
	mov	PATH_SITE_NEXT(SITE), SITE
	jmp	.Lprobe\@

	/* The caller is a recorded call. If it has this call's name, it may be a wrapper. */
.Lfind_caller\@:
	mov	THREAD_CURSOR(SELF), %rax
	cmp	THREAD_LIMIT(SELF), %rax
	jae	.Lenter_in_c
	find_frame
	mov	HOOK_SPEC(%r11), %rax
	mov	SPEC_NAME(%rax), %eax
	cmp	FRAME_NAME(%rcx), %eax
	je	.Lenter_in_c
	cmpl	$0, FRAME_LEVEL(%rcx)
	je	.Lrecord
	mov	FRAME_PATH(%rcx), CALLER
	test	CALLER, CALLER
	jnz	.Lhas_caller\@
	mov	SELF, SAVED(SAVED_VARIADIC_COUNT)
	mov	SELF, %rdi
	call	path_of_open_call
	mov	SAVED(SAVED_VARIADIC_COUNT), SELF
	load	%r11, SAVED_HOOK
	load	%rdi, SAVED_INTEGER
	load	%rsi, SAVED_INTEGER+8
	load	%rdx, SAVED_INTEGER+16
	.if	!\indirect
	load	%xmm0, SAVED_VECTOR
	load	%xmm1, SAVED_VECTOR+8
	.endif
	mov	%rax, CALLER
	test	CALLER, CALLER
	jnz	.Lhas_caller\@
	jmp	.Lenter_in_c

.Lmark_caller\@:
	find_frame
	cmpb	$0, FRAME_HAS_COUNTED_CALLS(%rcx)
	jne	.Lcount\@
	movb	$1, FRAME_HAS_COUNTED_CALLS(%rcx)
	mov	THREAD_CURSOR(SELF), %rcx
	movw	$TRACE_COUNTED_INSIDE, (%rcx)
	add	$2, %rcx
	mov	%rcx, THREAD_CURSOR(SELF)
	jmp	.Lcount\@
	.cfi_endproc
	.size	\name, . - \name
	.endm

	.macro	end_counted_call
	load	PATH, SAVED_CALLER
	mov	%r11d, THREAD_COUNTED_DEPTH(SELF)
	mov	PATH, THREAD_SCOPE(SELF)
	become_idle
	leave_frame ret
	.endm

	/* Sets %edi to the word that an output_check of the spec in %r9 points at. */
	.macro	load_output check, if_none
	cmpl	$0, \check + CHECK_MASK(%r9)
	je	\if_none
	movzwl	\check + CHECK_OFFSET(%r9), %edi
	add	%rsi, %rdi
	cmpb	$0, \check + CHECK_INDIRECT(%r9)
	je	1f
	mov	(%rdi), %rdi
	cmp	$LOWEST_ADDRESS, %rdi
	jb	\if_none
1:	movzbl	\check + CHECK_DISPLACEMENT(%r9), %ecx
	mov	(%rdi, %rcx), %edi
	.endm

	.text
	.irp	sizes, 0, 1, 2, 3, 4, 5, 6, 7, MOST_SIZES
	counting_entry count_by_reference_4_\sizes, movslq, 1, \sizes
	counting_entry count_by_reference_8_\sizes, movq, 1, \sizes
	counting_entry count_by_value_4_\sizes, movslq, 0, \sizes
	counting_entry count_by_value_8_\sizes, movq, 0, \sizes
	.endr

	.type	outermost_call, @function
outermost_call:
	.cfi_startproc
	cmpq	$0, source_reader(%rip)
	je	fast_path
	jmp	fast_path_with_source
	.cfi_endproc
	.size	outermost_call, . - outermost_call

	.type	counting_exits, @function
counting_exits:
	.cfi_startproc
	frame_is_set_up
.Lcheck_outputs:
	mov	PATH_SPEC(PATH), %r9
	save	%rax, SAVED_RESULT_INTEGER
	save	%xmm0, SAVED_RESULT_VECTOR
	load_output SPEC_STATUS, .Lcheck_real
	test	%edi, %edi
	jnz	.Ldecline_return
.Lcheck_real:
	load_output SPEC_REAL, .Lwent_well
	not	%edi
	test	SPEC_REAL + CHECK_MASK(%r9), %edi
	jz	.Ldecline_return
.Lwent_well:
	end_counted_call
.Ldecline_return:
	become_idle
.Lleave_in_c:
	move_results save
	tell_and_return call_leave

	/* A call that is too deep to record never gets a site. */
.Lnew_site:
	mov	PATH_LEVEL(CALLER), %eax
	cmp	settings + SETTINGS_LEVELS(%rip), %eax
	jae	.Lrecord
.Lenter_in_c:
	become_idle
	jmp	trampoline_with_frame
.Lout_of_range:
	cmpl	$0, PATH_SITE_CALLS_UNTIL_TRIAL(SITE)
	jle	.Lenter_in_c
	decl	PATH_SITE_CALLS_UNTIL_TRIAL(SITE)
.Lrecord:
	become_idle
	cmpq	$0, source_reader(%rip)
	je	fast_path_in_frame
	jmp	fast_path_with_source_in_frame
	.cfi_endproc
	.size	counting_exits, . - counting_exits

	.section .data.rel.ro, "aw"
	.p2align 3
	.globl	counting_code
	.hidden	counting_code
counting_code:
	.irp	kind, value_4, value_8, reference_4, reference_8
	.irp	sizes, 0, 1, 2, 3, 4, 5, 6, 7, MOST_SIZES
	.quad	count_by_\kind\()_\sizes
	.endr
	.endr
	.quad	count_poll
	.if	. - counting_code != COUNTING_CODE_SIZE
	.error	"the lists of entries must go up to MOST_SIZES"
	.endif

	.section .note.GNU-stack, "", @progbits
