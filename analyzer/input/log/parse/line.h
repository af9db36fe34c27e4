/* One line of a log, as a format is given it. */
#ifndef DIAGTRACE_INPUT_LOG_PARSE_LINE_H
#define DIAGTRACE_INPUT_LOG_PARSE_LINE_H

#include <stdbool.h>
#include <stdint.h>

/* The text has no colour codes, line ending, trailing blanks, launcher's rank tag or leading
 * timestamp. Other text may still come before the marker. A format that accepts the line may
 * modify it. */
struct log_line {
	char *text;
	char *end;    /* its zero byte */
	char *marker; /* where the format's marker starts, or NULL */
	uint64_t number;
	/* How many lines this one stands for, if `uniq -c` has put a count before it; or 0. The
	 * count stays in the text. */
	uint64_t repeats;
	int32_t rank; /* from the launcher's tag, or TRACE_NO_RANK */
	/* The input ends here without a newline, so the line may be truncated. A record from it
	 * must set `totals.may_be_cut`, unless its syntax shows that it is complete. */
	bool may_be_cut;
};

#endif
