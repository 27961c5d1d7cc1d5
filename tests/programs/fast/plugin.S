/* Its two builds differ in one byte, the first of the function combine. */
	.text
	.globl combine, same
	.type combine, @function
combine:
	OPERATION %esi, %edi
	mov %edi, %eax
	ret
	.size combine, . - combine

/* It begins with an instruction of one byte. */
	.p2align 4
	.type same, @function
same:
	push %rbp
	mov %rsp, %rbp
	mov %edi, %eax
	pop %rbp
	ret
	.size same, . - same

	.section .note.GNU-stack, "", @progbits
