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
	text run_page_body, run.html
	text run_page_script, common.js, plot.js, copy.js, table.js, paths.js, flame.js, profile.js, \
		shapes.js, lines.js, rates.js, ranks.js, run.js
	text scale_page_body, scale.html
	text scale_page_script, common.js, plot.js, scale.js

	.section .note.GNU-stack, "", %progbits
