/* The NaNs that every trace shows without a scan of the arrays: in a norm or a dot product that a
 * call returned, or in a scalar that it was given. */
#ifndef DIAGTRACE_FINDINGS_NAN_SCALARS_H
#define DIAGTRACE_FINDINGS_NAN_SCALARS_H

#include "findings/detector.h"

#include <stdio.h>

#define CACHED_ROUTINES 256

extern const struct finding_kind nan_scalar;

struct nan_sighting {
	const struct routine *routine; /* NULL if there is none */
	const struct field *field;
	bool is_infinite;
	bool is_nested;
};

/* Bit N of a mask is set if word N is a real, or a part of a complex number. */
struct real_words {
	const struct routine *routine;
	uint64_t inputs;
	uint64_t outputs;
	uint64_t single_inputs;
	uint64_t single_outputs;
};

/* It starts as zeros. */
struct nan_scalars {
	struct real_words cache[CACHED_ROUTINES];
	/* The first sighting within the program's current call. The reader reuses its calls, so the
	 * address alone does not identify one. */
	struct nan_sighting current;
	bool current_has_nan;
	const struct call *owner;
	const struct thread_identity *owner_thread;
	uint64_t owner_start_ns;
	/* The program's calls that showed a NaN, and the earliest of them. */
	uint64_t count;
	struct call_copy first;
	struct nan_sighting first_sighting;
	bool is_explained; /* another finding tells of a NaN */
};

/* The outermost library call on the call's stack, which may be the call itself. */
const struct call *outermost_call_of(const struct call *call);

/* Takes every call, each before its caller. */
void nan_scalars_add(struct nan_scalars *scalars, const struct call *call);

/* The first NaN or Inf seen so far in this call of the program's, or inside it; or NULL. */
const struct nan_sighting *nan_scalars_seen_in(const struct nan_scalars *scalars,
					       const struct call *call);

/* As in "dlange returned NaN inside it". */
void print_nan_sighting(FILE *out, const struct nan_sighting *sighting);

/* Adds one finding for the whole run, unless it is explained. An Inf alone gives none. */
void nan_scalars_report(const struct nan_scalars *scalars, const struct detector_context *context);

#endif
