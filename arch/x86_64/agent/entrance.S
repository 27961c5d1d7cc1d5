/* The way into the agent and out of it. The tracer can take a thread out at any instruction, so
 * the frame holds all of its registers before any is changed, and until the last jump. */
#include "arch/x86_64/agent/frame.h"

#define TAGGED(word) (8 * FRAME_##word - FRAME_TAG)
#define WORD(word) (8 * FRAME_##word)

	.section .header, "ax"
image:
	.long memory_name - image, exempt - image
	.long entrance - image, registers_saved - image, flags_saved - image
	.long agent_syscall - image, agent_syscall_end - image, agent_result_saved - image
memory_name:
	.asciz "trace"

/* The one syscall here that stops the thread. With no tracer it is a getpid. */
	.globl machine_stop
	.hidden machine_stop
machine_stop:
	mov $39, %eax
	syscall
	ret
exempt:

/* r11 is the tagged frame, and rcx the origin. */
	.p2align 4
entrance:
	mov %r15, TAGGED(R15)(%r11)
	mov %r14, TAGGED(R14)(%r11)
	mov %r13, TAGGED(R13)(%r11)
	mov %r12, TAGGED(R12)(%r11)
	mov %rbp, TAGGED(RBP)(%r11)
	mov %rbx, TAGGED(RBX)(%r11)
	mov %r10, TAGGED(R10)(%r11)
	mov %r9, TAGGED(R9)(%r11)
	mov %r8, TAGGED(R8)(%r11)
	mov %rax, TAGGED(RAX)(%r11)
	mov %rdx, TAGGED(RDX)(%r11)
	mov %rsi, TAGGED(RSI)(%r11)
	mov %rdi, TAGGED(RDI)(%r11)
	mov %rax, TAGGED(NUMBER)(%r11)
	mov %rcx, TAGGED(ORIGIN)(%r11)
	mov %rsp, TAGGED(RSP)(%r11)
registers_saved:
	lea TAGGED(FLAGS) + 8(%r11), %rsp
	pushfq
flags_saved:
	lea -FRAME_TAG(%r11), %rsp
	mov %rsp, %rdi
	call agent_main

/* Only the arithmetic flags have changed, and this is quicker than popfq. The addition overflows
 * if the overflow flag was set. */
	movzwl WORD(FLAGS)(%rsp), %eax
	rol $8, %ax
	and $8, %al
	add $0x78, %al
	sahf
	mov WORD(R11)(%rsp), %r11
	mov WORD(R10)(%rsp), %r10
	mov WORD(R9)(%rsp), %r9
	mov WORD(R8)(%rsp), %r8
	mov WORD(RAX)(%rsp), %rax
	mov WORD(RCX)(%rsp), %rcx
	mov WORD(RDX)(%rsp), %rdx
	mov WORD(RSI)(%rsp), %rsi
	mov WORD(RDI)(%rsp), %rdi
	mov WORD(RSP)(%rsp), %rsp
	jmp *%gs:TAGGED(RESUME)

	.section .note.GNU-stack, "", @progbits
