/* What recipes can ask of the code that knows a particular library. */
#ifndef DIAGTRACE_SERVICES_H
#define DIAGTRACE_SERVICES_H

#include "record/recipe.h"

/* Given a CUfunction or a CUkernel. */
service_function cuda_kernel_name;

/* The program has initialised the driver. */
service_function cuda_initialised;

/* The program is about to use CUPTI, which serves one client at a time. */
service_function cupti_claimed;

/* A stream's capture has begun, given 1, or is about to end, given 0. */
service_function cuda_capturing;

/* The program has waited for a device. */
service_function cuda_waited;

/* Starts measuring device time, or warns that it cannot. */
void cupti_start(const struct module *driver, int driver_major);

/* Keeps a fact for the system report. */
void note_fact(const char *section, const char *key, enum fact_kind kind, const char *format, ...)
	__attribute__((format(printf, 4, 5)));

#endif
