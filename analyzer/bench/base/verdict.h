/* What --verify found. */
#ifndef DIAGTRACE_BENCH_BASE_VERDICT_H
#define DIAGTRACE_BENCH_BASE_VERDICT_H

enum verdict_kind {
	VERDICT_NOT_VERIFIED,
	VERDICT_PASSED,
	VERDICT_WRONG,
};

struct verdict {
	enum verdict_kind kind;
	char text[384];
};

#endif
