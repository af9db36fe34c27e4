/* The functions that are redirected. Each list is defined in the file of its name. */
#ifndef DIAGTRACE_HOOK_LIBC_LISTS_H
#define DIAGTRACE_HOOK_LIBC_LISTS_H

#include "hook/libc/redirect.h"

extern struct libc_hook address_hooks[], jump_hooks[], mpi_hooks[], process_hooks[], signal_hooks[],
	stream_hooks[], thread_hooks[];

#endif
