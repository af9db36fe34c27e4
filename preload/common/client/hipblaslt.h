/* What the readers of hipBLASLt's logs share with the printer of hipblaslt-bench's lines. */
#ifndef DIAGTRACE_COMMON_CLIENT_HIPBLASLT_H
#define DIAGTRACE_COMMON_CLIENT_HIPBLASLT_H

#include "common/call/call_draft.h"
#include "common/client/bench_line.h"

/* The value of `otherattribute` when the vendor's command has a flag that changes the work and that
 * no input records. */
#define HIPBLASLT_OTHER_FLAG (-1)

/* The ROCm releases whose clients differ in what we print. */
enum hipblaslt_release {
	HIPBLASLT_ROCM_6_0,
	HIPBLASLT_ROCM_6_1,
	HIPBLASLT_ROCM_6_2,
	HIPBLASLT_ROCM_6_3,
	HIPBLASLT_ROCM_6_4,
	HIPBLASLT_ROCM_7_2, /* 7.0 and 7.1 too */
	HIPBLASLT_NEWEST,
};

/* hipblaslt-bench has no flag for the epilogue, but one for each of its parts. */
struct epilogue_parts {
	bool gradient;
	bool use_e;
	const char *bias_source; /* empty without a bias */
	const char *activation;
};

/* The enumerator's name, or NULL. */
const char *epilogue_with(const struct epilogue_parts *parts);

/* The blaslt_scale that a number after --scaleA stands for, or unknown. */
struct value scale_of_option(int64_t option);

/* The smallest values that the client accepts for a matrix, which is 'a' to 'd'. */
int64_t least_leading_dimension(const struct bench_command *command, char matrix);
int64_t least_stride(const struct bench_command *command, char matrix);

/* Whether a batch has a stride that the client would raise, unless it is given --any_stride. */
bool needs_any_stride(const struct bench_command *command);

/* A bench_printer for the client of one release. */
bool print_hipblaslt_for(FILE *out, const struct bench_command *command,
			 enum hipblaslt_release release, uint64_t *missing);

#endif
