/* The ways into the resident allocator. Each is reached as the hooked function would be, with the
 * hook in r11. A call that is of no interest goes on to the original in a few instructions. */
#include "arch/x86_64/guard/entrance.h"

#define CONTROL(offset) image + RESIDENT_CODE_SIZE + offset(%rip)

	.section .header, "ax"
image:
	.irp place, size_first, size_second, size_third, product, block, block_and_size, \
		buffer_second, always, request_point
	.long \place - image
	.endr

/* Leaves in r10 a stripe that other threads are unlikely to be using. */
.macro find_stripe
	mov %rsp, %rax
	shr $20, %rax
	imul $0x61c88647, %eax, %eax
	shr $32 - STRIPE_BITS, %eax
	imul $STRIPE_SIZE, %eax, %eax
	lea CONTROL(0), %r10
	add %rax, %r10
.endm

/* The countdown never wraps in memory, so a race can only lose a step. */
.macro count_down size
	mov STRIPE_COUNTDOWN(%r10), %rax
	sub \size, %rax
	jbe always
	mov %rax, STRIPE_COUNTDOWN(%r10)
	incq STRIPE_PASSED(%r10)
	jmp *HOOK_ORIGINAL(%r11)
.endm

.macro check_block address=%rdi
	mov \address, %rax
	sub CONTROL(CONTROL_WATCHED_START), %rax
	cmp CONTROL(CONTROL_WATCHED_SIZE), %rax
	jb always
.endm

.macro entrance name, size
	.p2align 6
\name:
	find_stripe
	count_down \size
.endm

	.text
	entrance size_first, %rdi
	entrance size_second, %rsi
	entrance size_third, %rdx

	.p2align 6
product:
	find_stripe
	mov %rdi, %rdx
	imul %rsi, %rdx
	count_down %rdx

	.p2align 6
block_and_size:
	test %rdi, %rdi
	jz size_second
	find_stripe
	check_block
	incq STRIPE_PASSED(%r10)
	jmp *HOOK_ORIGINAL(%r11)

buffer_second:
	check_block %rsi
	jmp *HOOK_ORIGINAL(%r11)

	.p2align 5
block:
	check_block
	jmp *HOOK_ORIGINAL(%r11)

/* The original is jumped to, so an exception that it throws meets no frame of ours. */
always:
	.irp register, r15, r14, r13, r12, rbp, rbx, rax, r9, r8, rcx, rdx, rsi, rdi
	push %\register
	.endr
	mov %r11, %rbx
	lea CONTROL(0), %rdi
	mov %r11, %rsi
	mov %rsp, %rdx
	mov %r10, %rcx
	mov %rsp, %rbp
	and $-16, %rsp
	call resident_serve
	mov %rbp, %rsp
	mov %rbx, %r11
	test %al, %al
	.irp register, rdi, rsi, rdx, rcx, r8, r9, rax, rbx, rbp, r12, r13, r14, r15
	pop %\register
	.endr
	jz 1f
	ret
1:	jmp *HOOK_ORIGINAL(%r11)

	.globl machine_let_signal_in
machine_let_signal_in:
	mov %rdi, %r8
	mov $2, %edi	/* SIG_SETMASK */
	xor %edx, %edx
	mov $8, %r10d
	mov $14, %eax	/* rt_sigprocmask */
	syscall
request_point:
	ret

	.section .note.GNU-stack, "", @progbits
