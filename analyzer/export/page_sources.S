/* The files in page/, as strings. */
.macro text name, files:vararg
	.globl \name
	.hidden \name
	.type \name, %object
\name:
	.irp file, \files
	.incbin "analyzer/export/page/\file"
	.endr
	.byte 0
	.size \name, . - \name
.endm

	.section .rodata
	text page_frame, frame.html
	text page_style, page.css
	text scale_page_body, scale.html
	text scale_page_script, common.js, plot.js, scale.js

	.section .note.GNU-stack, "", %progbits
