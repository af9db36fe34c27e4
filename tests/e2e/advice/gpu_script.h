/* Builds the trace of a PyTorch script, train.py, on a simulated GPU, so that every time is exact.
 */
#ifndef DIAGTRACE_TEST_GPU_SCRIPT_H
#define DIAGTRACE_TEST_GPU_SCRIPT_H

#include "support/analyzer.h"

#define US UINT64_C(1000)
#define MS UINT64_C(1000000)

/* A launch takes the host this long, and its work starts when it returns or the stream is free. */
#define LAUNCH_NS (10 * US)
#define START_UP_NS (3000 * MS)

enum {
	LAUNCH = FIRST_FREE_FUNCTION,
	WAIT,
	COPY,
	PRODUCT, /* left for a test to define */
};

/* The ids of texts, and so of kernels' names. */
enum {
	USUAL_KERNEL = 1,
	OTHER_KERNEL,
	TENSOR_KERNEL,
	PLAIN_KERNEL,
};

struct script {
	struct builder *trace;
	uint64_t now;
	uint64_t free_at[4]; /* of each stream */
	/* Of the work that follows. */
	unsigned stream;
	unsigned device;
	unsigned kernel;
	bool is_untimed;
	/* Of the device's clock against the host's. */
	int64_t skew_ns;
	int64_t drift_per_million;
	struct built_work {
		uint64_t kind, correlation, start, ns, device, stream, pageable;
		uint64_t backward_launch; /* its time, if the other thread made it */
	} * work;
	size_t work_count;
	uint64_t launches;
};

/* Line N of the script has the source id N. More may be defined before script_start. */
struct script *script_new(const char *compute_capability);
void script_start(struct script *script);
void script_save(struct script *script);

void launch(struct script *script, unsigned line, uint64_t kernel_ns);

/* As PyTorch's backward pass does: on another thread, which has no line. */
void launch_backward(struct script *script, uint64_t kernel_ns);

void wait_at(struct script *script, unsigned line);

/* A pageable copy returns when it is done. */
void copy_at(struct script *script, unsigned line, uint64_t ns, enum trace_pageable pageable);

const cJSON *script_findings(void);

/* The text report, which must fit a screen. */
const char *script_report(void);

#endif
