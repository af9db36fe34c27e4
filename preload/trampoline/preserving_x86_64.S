/* The trampoline for a call that reached a patched function directly. A compiler that sees both
 * caller and callee may keep values in any register that the callee leaves alone (gcc's -fipa-ra),
 * and may not align the stack. So the function gets every register as its caller left it, and the
 * caller gets every register as the function left it. */
#include "trampoline/trampoline_x86_64.inc"

/* These lie below the saved call, as offsets for `save` and `load`. */
#define KEPT_R10 -8
#define KEPT_R11 -16
#define KEPT_TARGET -24
#define KEPT_RDI -32
#define KEPT_RSI -40
#define KEPT_RCX -48
#define KEPT_R8 -56
#define KEPT_R9 -64
#define KEPT_SIZE 64

#define XSAVE_HEADER 512

	.macro	move_scratch op
	\op	%r10, KEPT_R10
	\op	%r11, KEPT_R11
	.endm

	/* The saved call must keep the arguments, so on return their registers go elsewhere. */
	.macro	move_after_return op
	move_scratch \op
	\op	%rdi, KEPT_RDI
	\op	%rsi, KEPT_RSI
	\op	%rcx, KEPT_RCX
	\op	%r8, KEPT_R8
	\op	%r9, KEPT_R9
	\op	%rax, SAVED_RESULT_INTEGER
	\op	%rdx, SAVED_RESULT_INTEGER+8
	.endm

	.macro	load_arguments
	move_integers load
	move_scratch load
	load	%rax, SAVED_VARIADIC_COUNT
	.endm

	.macro	vector_state instruction
	mov	preserved_components(%rip), %eax
	xor	%edx, %edx
	\instruction (%rsp)
	.endm

	/* Calls the recorder, and leaves its result in %r10d and the stack aligned. The room for the
	 * vector registers is up to 3 KB, so it is not held while the real function runs. */
	.macro	call_recorder function, store, restore
	sub	preserved_size(%rip), %rsp
	and	$-64, %rsp
	xor	%eax, %eax
	.irp	n, 0, 1, 2, 3, 4, 5, 6, 7
	mov	%rax, XSAVE_HEADER + 8 * \n(%rsp)
	.endr
	vector_state \store
	call	\function
	mov	%eax, %r10d
	vector_state \restore
	lea	SAVED(-KEPT_SIZE), %rsp
	and	$-16, %rsp
	.endm

	/* The unwinding table is split as in make_recorded_call. */
	.macro	call_target personality
	load	%r11, SAVED_HOOK
	copy_stack_words
	load_arguments
	.cfi_endproc
	.cfi_startproc
	.ifnb	\personality
	.cfi_personality PCREL_SDATA4, \personality
	.endif
	frame_is_set_up
	call	*SAVED(KEPT_TARGET)
	.cfi_endproc
	.cfi_startproc
	frame_is_set_up
	.endm

	.macro	finish_call function, store, restore
	move_after_return save
	save	%xmm0, SAVED_RESULT_VECTOR
	save	%xmm1, SAVED_RESULT_VECTOR+8
	lea	SAVED(0), %rdi
	call_recorder \function, \store, \restore
	move_after_return load
	leave_frame ret
	.endm

	/* The stub has pushed %rbp and the hook, which is the last word of the saved call. */
	.macro	preserving name, store, restore
	.p2align 6
	.globl	\name
	.hidden	\name
	.type	\name, @function
\name:
	.cfi_startproc
	.cfi_def_cfa_offset 24
	.cfi_offset %rbp, -16
	endbr64
	lea	8(%rsp), %rbp
	frame_is_set_up
	lea	SAVED(-KEPT_SIZE), %rsp
	move_scratch save
	load	%r11, SAVED_HOOK
	mov	HOOK_TARGET(%r11), %r10
	cmp	HOOK_ENTRY(%r11), %r10
	je	.Lforward\@
	/* Only the first call stores, so that threads do not fight over the hook's cache line. */
	cmpb	$0, HOOK_WAS_CALLED_DIRECTLY(%r11)
	jne	.Lnoted\@
	movb	$1, HOOK_WAS_CALLED_DIRECTLY(%r11)
.Lnoted\@:
	save	%r10, KEPT_TARGET
	move_integers save
	move_vectors save
	mov	%r11, %rdi
	lea	SAVED(0), %rsi
	call_recorder call_enter, \store, \restore
	cmp	$CALL_RECORDED, %r10d
	jne	.Lunrecorded\@
	call_target trampoline_personality
	finish_call call_leave, \store, \restore
.Lunrecorded\@:
	cmp	$CALL_FOLLOWED, %r10d
	jne	.Lrestore_and_forward\@
	call_target
	finish_call call_followed, \store, \restore
.Lrestore_and_forward\@:
	load_arguments
	load	%r10, KEPT_TARGET
	/* The hook's slot ends up in the red zone, which signal handlers leave alone. */
.Lforward\@:
	save	%r10, SAVED_HOOK
	move_scratch load
	leave_frame jmp *-16(%rsp)
	.cfi_endproc
	.size	\name, . - \name
	.endm

	.if	SAVED_HOOK != SAVED_SIZE - 8
	.error	"the stub pushes the hook just below the frame pointer"
	.endif

	.text
	preserving preserving_fxsave, fxsave64, fxrstor64
	preserving preserving_xsave, xsave64, xrstor64
	preserving preserving_xsavec, xsavec64, xrstor64

	/* The same as the stubs that patches jump to. */
	.globl	model_stub
	.hidden	model_stub
	.type	model_stub, @function
model_stub:
	endbr64
	push	%rbp
	push	model_stub_hook(%rip)
	jmp	*model_stub_trampoline(%rip)
	.size	model_stub, . - model_stub

	.bss
	.p2align 3
	.globl	preserved_size, preserved_components
	.hidden	preserved_size, preserved_components
	.globl	model_stub_hook, model_stub_trampoline
	.hidden	model_stub_hook, model_stub_trampoline
model_stub_hook:
	.zero	8
model_stub_trampoline:
	.zero	8
preserved_size:
	.zero	8
preserved_components:
	.zero	4

	.section .note.GNU-stack, "", @progbits
