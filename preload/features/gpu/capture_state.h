/* Whether streams are being captured, and how to keep out of a capture's way. HIP's functions and
 * numbers for this are the same as CUDA's. Call none of these in the critical section. */
#ifndef DIAGTRACE_FEATURES_GPU_CAPTURE_STATE_H
#define DIAGTRACE_FEATURES_GPU_CAPTURE_STATE_H

#include "features/state/rule_value.h"

struct module;

struct capture {
	uintptr_t graph;
	uintptr_t last_node; /* or 0 */
};

void capture_use_driver(const struct module *driver);

bool is_hip_call(const struct rule_call *call);

/* Gives false unless the stream, an argument of the call, is being captured. */
bool capture_find(const struct rule_call *call, int64_t stream, struct capture *capture);

/* Gives 0 if there is none. */
uintptr_t node_in_clone(const struct rule_call *call, uintptr_t original_node, uintptr_t clone);

void capture_note_begun(void);

/* Given a stream whose capture the program is about to end. */
builtin_function cuda_capture_ending;

/* Counts only the captures that were seen to begin. */
bool cuda_is_capturing(void);

/* CUPTI allocates on the device as it starts and stops. By default that would invalidate a capture
 * on any thread. These let this thread do so in between; the second takes the first's result. */
int capture_mode_relax(void);
void capture_mode_restore(int earlier);

#endif
