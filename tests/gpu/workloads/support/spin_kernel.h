/* A module whose one kernel, spin, waits for a millisecond by the device's own clock. */
#ifndef DIAGTRACE_TEST_SPIN_KERNEL_H
#define DIAGTRACE_TEST_SPIN_KERNEL_H

#define SPIN_PTX \
	".version 6.3\n" \
	".target sm_75\n" \
	".address_size 64\n" \
	".visible .entry spin()\n" \
	"{\n" \
	"	.reg .u64 now, end;\n" \
	"	.reg .pred early;\n" \
	"	mov.u64 end, %globaltimer;\n" \
	"	add.u64 end, end, 1000000;\n" \
	"again:\n" \
	"	mov.u64 now, %globaltimer;\n" \
	"	setp.lt.u64 early, now, end;\n" \
	"	@early bra again;\n" \
	"	ret;\n" \
	"}\n"

#endif
