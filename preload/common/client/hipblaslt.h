/* hipblaslt-bench has no flag for the epilogue, but one for each of its parts. */
#ifndef DIAGTRACE_CLIENT_HIPBLASLT_H
#define DIAGTRACE_CLIENT_HIPBLASLT_H

#include <stdbool.h>

struct epilogue_parts {
	bool gradient;
	bool use_e;
	const char *bias_source; /* empty without a bias */
	const char *activation;
};

/* The enumerator's name, or NULL. */
const char *epilogue_with(const struct epilogue_parts *parts);

#endif
