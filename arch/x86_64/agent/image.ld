/* One read-only run of bytes that works at any address. */
SECTIONS
{
	.text 0 : { *(.header) *(.text .text.*) *(.rodata .rodata.*) }
	.data : { *(.data .data.* .bss .bss.* .got) }
	/DISCARD/ : { *(.comment .eh_frame .note.*) }
}
ASSERT(SIZEOF(.data) == 0, "the agent may have no variables, and no addresses in its constants")
