/* This is data to diag-analyze, which copies it into another process. */
#include "attach/call_stub.h"

#include <sys/syscall.h>

#define SIG_BLOCK 0
#define SIG_SETMASK 2
#define READ_WRITE 3
#define PRIVATE_ANONYMOUS_STACK 0x20022
#define DEFAULT_MXCSR 0x1f80

/* All but the faults (4, 5, 7, 8, 11 and 31), and glibc's signal for setuid (33), whose sender
 * waits with a lock that dlopen takes. */
#define BLOCKED_SIGNALS 0xfffffffebffffb27

/* x87, SSE, AVX, AVX-512 and APX. Nothing that is called touches AMX's tiles. */
#define XSAVE_COMPONENTS 0x800e7

/* From rbp. The struct stub_frame lies above the flags and 14 registers. */
#define ERRNO_LOCATION 120
#define HAS_XSAVE 128
#define NEW_MASK -8
#define OLD_MASK -16

	.section .rodata
	.globl call_stub, call_stub_asked, call_stub_finished, call_stub_end

	.balign 8
#ifdef __x86_64__
call_stub:
	pushfq
	.irp name, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15
	push %\name
	.endr
	mov %rsp, %rbp
	cld
	movabs $BLOCKED_SIGNALS, %rax
	push %rax
	push %rax
	mov $SIG_BLOCK, %edi
	lea NEW_MASK(%rbp), %rsi
	lea OLD_MASK(%rbp), %rdx
	mov $8, %r10d
	mov $SYS_rt_sigprocmask, %eax
	syscall
	/* The thread's own stack may be nearly full. */
	xor %edi, %edi
	mov $STUB_MEMORY_SIZE, %esi
	mov $READ_WRITE, %edx
	mov $PRIVATE_ANONYMOUS_STACK, %r10d
	mov $-1, %r8
	xor %r9d, %r9d
	mov $SYS_mmap, %eax
	syscall
	test %rax, %rax
	js .Lunblock
	mov %rax, %r15
	lea STUB_STACK_SIZE(%r15), %rsp

	fxsave64 (%rsp)
	cmpb $0, HAS_XSAVE(%rbp)
	je 1f
	mov $XSAVE_COMPONENTS, %eax
	xor %edx, %edx
	xsave64 (%rsp)
	/* The program may have values on the x87 stack, or traps on. */
1:	fninit
	push $DEFAULT_MXCSR
	ldmxcsr (%rsp)
	pop %rax
	call *ERRNO_LOCATION(%rbp)
	mov %rax, %r14
	mov (%r14), %r13d

.Lask:
	mov %rax, %rbx
	xor %r12d, %r12d
	mov $SYS_getpid, %eax
	syscall
call_stub_asked:
	test %r12, %r12
	jz .Lrestore
	call *%r12
	jmp .Lask

.Lrestore:
	mov %r13d, (%r14)
	fxrstor64 (%rsp)
	cmpb $0, HAS_XSAVE(%rbp)
	je 1f
	mov $XSAVE_COMPONENTS, %eax
	xor %edx, %edx
	xrstor64 (%rsp)
1:	lea OLD_MASK(%rbp), %rsp
	mov %r15, %rdi
	mov $STUB_MEMORY_SIZE, %esi
	mov $SYS_munmap, %eax
	syscall
.Lunblock:
	mov $SIG_SETMASK, %edi
	lea OLD_MASK(%rbp), %rsi
	xor %edx, %edx
	mov $8, %r10d
	mov $SYS_rt_sigprocmask, %eax
	syscall
call_stub_finished:
	mov %rbp, %rsp
	.irp name, r15, r14, r13, r12, r11, r10, r9, r8, rbp, rdi, rsi, rdx, rcx, rbx
	pop %\name
	.endr
	popfq
	lea 16(%rsp), %rsp
	pop %rax
	ret $RED_ZONE
	.balign 8
call_stub_end:
#else
call_stub:
call_stub_asked:
call_stub_finished:
call_stub_end:
#endif

	.section .note.GNU-stack, "", %progbits
