/* The files in ../snippets, as strings to be copied into emitted programs. diag-bench also compiles
 * those that make operands, so that it and its programs always make the same ones. */
.macro text name
	.globl \name\()_source
	.hidden \name\()_source
	.type \name\()_source, %object
\name\()_source:
	.incbin "analyzer/bench/snippets/\name\().inc"
	.byte 0
	.size \name\()_source, . - \name\()_source
.endm

	.section .rodata
	text allocate
	text check
	text checksum
	text copy_within
	text first_failure
	text list_of
	text narrow_to_nearest
	text narrow_towards_zero
	text on_device
	text on_host
	text random_step
	text read_array
	text seconds
	text select_none
	text to_device

	.section .note.GNU-stack, "", %progbits
