/* The call that does the same work in another vendor's library. */
#ifndef DIAGTRACE_MODEL_TRANSLATE_TRANSLATE_H
#define DIAGTRACE_MODEL_TRANSLATE_TRANSLATE_H

#include "common/call/call_draft.h"

enum bench_target {
	BENCH_TARGET_NATIVE,
	BENCH_TARGET_DIAG,
	BENCH_TARGET_ROCM,
};

/* The masks have a bit for the first word of each of the draft's inputs that they cover. */
struct translation {
	struct call_draft draft;
	uint64_t varying;
	uint64_t left_to_client; /* workspace sizes, algorithms and modes, which the client chooses
				  */
};

/* False if the target takes the routine's calls as they are. */
bool needs_translation(const struct routine *routine, enum bench_target target);

/* For a routine that needs it. False if the call has no equivalent. */
bool translate(const struct routine *routine, const uint64_t *inputs, uint64_t varying,
	       enum bench_target target, struct translation *translation);

#endif
