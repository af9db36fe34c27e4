/* What has been learnt about one hooked library. */
#ifndef DIAGTRACE_FEATURES_SYSINFO_LIBRARY_INFO_H
#define DIAGTRACE_FEATURES_SYSINFO_LIBRARY_INFO_H

#include "runtime/modules.h"

struct library_info {
	const struct module *module;
	const char *implementation; /* as its contents show, or NULL */
	bool is_serial;
	bool was_called;
	bool version_known;
	bool has_multiplied;
	bool has_threaded;
	bool needs_openmp_thread;	    /* its getter would start OpenMP on any other thread */
	int threads;			    /* as last noted */
	const struct module *threads_owner; /* the file that has its thread-count getter, or NULL */
	uintptr_t threads_getter;	    /* the getter's offset in that file */
	struct thread_counts *thread_counts; /* or NULL */
};

#endif
