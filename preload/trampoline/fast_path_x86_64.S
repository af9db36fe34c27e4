/* The fast path, which records the usual call without leaving assembly, in about 200 instructions
 * where the C recorder takes 500. At anything unusual it hands over to the C recorder, before it
 * has changed any state. Both write the same records; see record/fast_path.h. */
#include "trampoline/trampoline_x86_64.inc"

#define SELF %r10
#define SPEC %rsi
#define SITE %rdi
#define FRAME %r8
#define CHANGED %r9
#define SOURCE %r9 /* until the site is found */
#define WORD %rcx
#define RETURN_ADDRESS 8(%rbp)

	/* `position` is what the recorder calls `saved`. */
	.macro	become_busy position, if_not_possible, if_no_room
	find_idle_thread \if_not_possible
	mov	\position, THREAD_BUSY(SELF)
	mov	THREAD_CURSOR(SELF), %r8
	cmp	THREAD_LIMIT(SELF), %r8
	jae	\if_no_room
	.endm

	.macro	run_step
	notrack jmp *SPEC_CODE(SPEC, WORD, 8)
	.endm

	/* Writes a record whose elapsed time fits in two bytes. %r11 has the time, %rdx the ticks
	 * since the last record, and %al the tag. */
	.macro	put_short_record
	mov	THREAD_CURSOR(SELF), %rcx
	mov	%r11, THREAD_LAST_TICKS(SELF)
	lea	2(%rcx), %rdi
	cmp	$0x80, %edx
	jb	1f
	mov	%edx, %r9d
	and	$-0x80, %r9d
	lea	0x80(%rdx, %r9), %edx
	inc	%rdi
1:	mov	%dx, 1(%rcx)
	mov	%al, (%rcx)
	mov	%rdi, THREAD_CURSOR(SELF)
	.endm

	/* If the counter has stepped back, the difference wraps round and is too large as well. */
	.macro	require_short_record otherwise
	test	CHANGED, CHANGED
	jnz	\otherwise
	mov	%r11, %rdx
	sub	THREAD_LAST_TICKS(SELF), %rdx
	cmp	$0x4000, %rdx
	jae	\otherwise
	.endm

	.macro	record_in_c function
	mov	SELF, SAVED(SAVED_VARIADIC_COUNT)
	mov	SELF, %rdi
	mov	FRAME, %rsi
	mov	CHANGED, %rdx
	mov	%r11, %rcx
	call	\function
	mov	SAVED(SAVED_VARIADIC_COUNT), SELF
	.endm

	/* The step for one word. A new value waits in the frame until the record is written. */
	.macro	step name, move, register, indirect, displacement=0
	.p2align 5
\name:
	movzwl	SPEC_OFFSETS(SPEC, WORD, 2), %eax
	.if	\indirect
	mov	-SAVED_SIZE(%rbp, %rax), %rax
	cmp	$LOWEST_ADDRESS, %rax
	jb	.Lunknown_value
	\move	\displacement(%rax), \register
	.else
	\move	-SAVED_SIZE(%rbp, %rax), \register
	.endif
	cmp	\register, SITE_WORDS(SITE, WORD, 8)
	jne	1f
	inc	WORD
	run_step
1:	mov	%rax, FRAME_INPUTS(FRAME, WORD, 8)
	bts	WORD, CHANGED
	inc	WORD
	run_step
	.endm

	/* The only step for inputs that follow from a handle; see fast_path_follow_handle. */
	.macro	same_handle name, indirect
	.p2align 5
\name:
	movzwl	SPEC_OFFSETS(SPEC), %eax
	mov	-SAVED_SIZE(%rbp, %rax), %rax
	.if	\indirect
	cmp	$LOWEST_ADDRESS, %rax
	jb	.Ldecline_entry
	mov	(%rax), %rax
	.endif
	require_same_handle
	.endm

	/* The last step for inputs that follow from a descriptor; see descriptor_digest. */
	.macro	same_descriptor name
	.p2align 5
\name:
	movzwl	SPEC_OFFSETS(SPEC, WORD, 2), %eax
	mov	-SAVED_SIZE(%rbp, %rax), %rdx
	cmp	$LOWEST_ADDRESS, %rdx
	jb	.Ldecline_entry
	mov	%edx, %eax
	and	$SMALLEST_PAGE - 1, %eax
	cmp	$SMALLEST_PAGE - DESCRIPTOR_SIZE, %eax
	ja	.Ldecline_entry
	mov	$1, %eax
	.set	.Loffset, 0
	.rept	DESCRIPTOR_SIZE / 8
	add	.Loffset(%rdx), %rax
	imul	$DESCRIPTOR_DIGEST_FACTOR, %rax, %rax
	bswap	%rax
	.set	.Loffset, .Loffset + 8
	.endr
	require_same_handle
	.endm

	.macro	require_same_handle
	cmp	%rax, SITE_HANDLE(SITE)
	jne	.Ldecline_entry
	mov	handle_changes(%rip), %rax
	cmp	%rax, SITE_HANDLE_CHANGES(SITE)
	jne	.Ldecline_entry
	jmp	.Linputs_end
	.endm

	/* The call's level is in %ecx. The integer arguments are already saved, and r11 is loaded
	 * again wherever it is needed after this. FRAME is pushed twice to keep the stack aligned. */
	.macro	read_source
	xor	%r9d, %r9d
	cmp	$1, %ecx
	jne	1f
	push	SELF
	push	SPEC
	push	FRAME
	push	FRAME
	mov	SELF, %rdi
	call	*source_reader(%rip)
	mov	%rax, SOURCE
	pop	FRAME
	pop	FRAME
	pop	SPEC
	pop	SELF
	load	%xmm0, SAVED_VECTOR
	load	%xmm1, SAVED_VECTOR+8
1:
	.endm

	/* Finds the call's site and runs its first step. It is assembled twice, so that a compiled
	 * program pays nothing for source lines. */
	.macro	find_site name, with_source
	.globl	\name, \name\()_in_frame
	.hidden	\name, \name\()_in_frame
	set_up_frame
\name\()_in_frame:
	save	%xmm0, SAVED_VECTOR
	save	%xmm1, SAVED_VECTOR+8
	become_busy %rsp, .Lenter_slowly, .Ldecline_entry
	mov	HOOK_SPEC(%r11), SPEC
	cmpq	$0, THREAD_SCOPE(SELF)
	jne	.Lhas_scope\@
.Lhas_no_scope\@:

	/* Two cases are left to the recorder: the caller's frame was abandoned by a jump that we did
	 * not see, or it has this call's name and so may be a wrapper. At depth 0 the frame of zeros
	 * passes both tests. */
	mov	THREAD_DEPTH(SELF), %eax
	cmp	$TRACE_MAX_DEPTH, %eax
	jae	.Ldecline_entry
	imul	$FRAME_SIZE, %eax, %eax
	lea	THREAD_NO_FRAME + FRAME_SIZE(SELF, %rax), FRAME
	mov	FRAME_SAVED - FRAME_SIZE(FRAME), %rax
	dec	%rax
	cmp	%rsp, %rax
	jb	.Ldecline_entry
	mov	SPEC_NAME(SPEC), %eax
	cmp	FRAME_NAME - FRAME_SIZE(FRAME), %eax
	je	.Ldecline_entry
	mov	FRAME_LEVEL - FRAME_SIZE(FRAME), %ecx
	cmp	settings + SETTINGS_LEVELS(%rip), %ecx
	jae	.Ltoo_deep
	inc	%ecx
	mov	%eax, FRAME_NAME(FRAME)
	mov	%ecx, FRAME_LEVEL(FRAME)

	.if	\with_source
	read_source
	mov	RETURN_ADDRESS, %rdx
	lea	(SOURCE, SOURCE), %eax
	xor	%edx, %eax
	.else
	mov	RETURN_ADDRESS, %rdx
	mov	%edx, %eax
	.endif
	xor	%esi, %eax
	imul	$SITE_HASH_FACTOR, %eax, %eax
	shr	$32 - SITE_TABLE_BITS, %eax
.Lprobe\@:
	movzwl	THREAD_SITE_TABLE(SELF, %rax, 2), %ecx
	lea	THREAD_SITE_ARENA(SELF, %rcx, 8), SITE
	cmp	SITE_RAW_SPEC(SITE), SPEC
	jne	.Lprobe_further\@
	cmp	SITE_RETURN_ADDRESS(SITE), %rdx
	jne	.Lprobe_further\@
	.if	\with_source
	cmp	SITE_SOURCE(SITE), SOURCE
	jne	.Lprobe_further\@
	.endif
	mov	%rsp, FRAME_SAVED(FRAME)
	mov	SITE, FRAME_SITE(FRAME)
	xor	%r9d, %r9d
	mov	CHANGED, FRAME_SPEC(FRAME)
	mov	CHANGED, FRAME_PATH(FRAME)
	xor	%ecx, %ecx
	run_step

.Lprobe_further\@:
	inc	%eax
	and	$(1 << SITE_TABLE_BITS) - 1, %eax
	test	%ecx, %ecx
	jnz	.Lprobe\@
	jmp	.Ldecline_entry

.Lhas_scope\@:
	cmpl	$0, THREAD_COUNTED_DEPTH(SELF)
	jne	.Linside_counted_call
	movq	$0, THREAD_SCOPE(SELF)
	jmp	.Lhas_no_scope\@
	.endm

	.text
	.p2align 6
	.type	fast_path_with_source, @function
fast_path_with_source:
	.cfi_startproc
	find_site fast_path_with_source, 1
	.cfi_endproc
	.size	fast_path_with_source, . - fast_path_with_source

	.p2align 6
	.type	fast_path, @function
fast_path:
	.cfi_startproc
	find_site fast_path, 0

.Linputs_end:
	read_counter
	mov	%rax, %r11
	cmp	THREAD_SLOW_PATH_DUE(SELF), %r11
	jae	.Ldecline_entry
	require_intact_file .Ldecline_entry
	require_short_record .Llong_entry
	mov	SITE_REPEAT_TAG(SITE), %eax
	test	%eax, %eax
	jz	.Llong_entry
	mov	%r11, FRAME_START(FRAME)
	put_short_record
.Lentered:
	incl	THREAD_DEPTH(SELF)
	become_idle
	load	%r11, SAVED_HOOK
	move_integers load
	make_recorded_call

	move_results save
	read_counter
	mov	%rax, %r11
	lea	SAVED(0), %rcx
	become_busy %rcx, .Lleave_slowly, .Ldecline_return
	cmpq	$0, THREAD_SCOPE(SELF)
	jne	.Lend_scope
.Lscope_ended:
	imul	$FRAME_SIZE, THREAD_DEPTH(SELF), %eax
	lea	THREAD_NO_FRAME(SELF, %rax), FRAME
	cmp	FRAME_SAVED(FRAME), %rcx
	jne	.Ldecline_return
	cmp	THREAD_SLOW_PATH_DUE(SELF), %r11
	jae	.Ldecline_return
	mov	FRAME_SITE(FRAME), SITE
	mov	SITE_RAW_SPEC(SITE), SPEC
	test	SPEC, SPEC
	jz	.Ldecline_return
	mov	SPEC_FIRST_OUTPUT(SPEC), %ecx
	xor	%r9d, %r9d
	run_step

	/* Pop the frame before writing the record, for the reason that recorder.c gives. */
.Loutputs_end:
	decl	THREAD_DEPTH(SELF)
	require_short_record .Llong_return
	mov	$TRACE_LEAVE_SAME, %eax
	put_short_record
	become_idle
	load	%rax, SAVED_RESULT_INTEGER
	load	%rdx, SAVED_RESULT_INTEGER+8
	leave_frame ret

.Llong_entry:
	record_in_c fast_path_record_entry
	load	%xmm0, SAVED_VECTOR
	load	%xmm1, SAVED_VECTOR+8
	jmp	.Lentered
	/* Only this path checks the file again. A short return comes within microseconds of the
	 * check at the last record. */
.Llong_return:
	require_intact_file .Lreturn_to_spoiled_file
	record_in_c fast_path_record_return
	become_idle
	move_results load
	leave_frame ret

.Lreturn_to_spoiled_file:
	incl	THREAD_DEPTH(SELF)
	jmp	.Ldecline_return

.Lend_scope:
	cmpl	$0, THREAD_COUNTED_DEPTH(SELF)
	jne	.Ldecline_return
	movq	$0, THREAD_SCOPE(SELF)
	jmp	.Lscope_ended

	/* Only a call that is too deep to record needs no help from C there. */
.Linside_counted_call:
	mov	THREAD_SCOPE(SELF), %rax
	cmp	PATH_SAVED(%rax), %rsp
	jae	.Ldecline_entry
	mov	SPEC_NAME(SPEC), %ecx
	cmp	PATH_NAME(%rax), %ecx
	je	.Ldecline_entry
	mov	PATH_LEVEL(%rax), %ecx
	cmp	settings + SETTINGS_LEVELS(%rip), %ecx
	jae	.Ltoo_deep
.Ldecline_entry:
	become_idle
.Lenter_slowly:
	load	%r11, SAVED_HOOK
	jmp	trampoline_with_frame
.Ltoo_deep:
	become_idle
	move_integers load
	leave_frame jmp *HOOK_TARGET(%r11)
.Lunknown_value:
	cmp	SPEC_FIRST_OUTPUT(SPEC), %ecx
	jb	.Ldecline_entry
.Ldecline_return:
	become_idle
.Lleave_slowly:
	tell_and_return call_leave

	step	.Lvalue_1, movzbl, %eax, 0
	step	.Lvalue_4, movl, %eax, 0
	step	.Lvalue_8, movq, %rax, 0
	step	.Lreference_1, movzbl, %eax, 1
	step	.Lreference_4, movl, %eax, 1
	step	.Lreference_8, movq, %rax, 1
	step	.Lsecond_4, movl, %eax, 1, 4
	step	.Lsecond_8, movq, %rax, 1, 8
	same_handle .Lhandle_value, 0
	same_handle .Lhandle_reference, 1
	same_descriptor .Ldescriptor
	.cfi_endproc
	.size	fast_path, . - fast_path

	.section .data.rel.ro, "aw"
	.p2align 3
	.globl	fast_path_code
	.hidden	fast_path_code
fast_path_code:
	.quad	fast_path, fast_path_with_source, .Linputs_end, .Loutputs_end
	.quad	.Lvalue_1, .Lvalue_4, .Lvalue_8
	.quad	.Lreference_1, .Lreference_4, .Lreference_8
	.quad	0, .Lsecond_4, .Lsecond_8
	.quad	.Lhandle_value, .Lhandle_reference, .Ldescriptor
	.quad	2

	.section .note.GNU-stack, "", @progbits
