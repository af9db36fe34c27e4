/* A logged call that the catalog lacks, with the arguments that its log names. Every view shows it.
 * Its bench line is the record's `vendor_command`; without one it is listed as having none. */
#ifndef DIAGTRACE_INPUT_LOG_PARSE_NAMED_CALL_H
#define DIAGTRACE_INPUT_LOG_PARSE_NAMED_CALL_H

#include "input/log/parse/format.h"

/* A draft's last two words are its operation count and the mask of unknown values. */
#define NAMED_CALL_MOST_ARGUMENTS (TRACE_MAX_WORDS - 2)
#define NAMED_CALL_LONGEST_LIST 32

struct named_call {
	struct log *log;
	const char *name;
	const char *family;
	double flops; /* of one call; NaN until the reader sets it */
	unsigned count;
	struct field fields[NAMED_CALL_MOST_ARGUMENTS];
	struct call_draft draft;
};

/* Fails if the name is empty or too long. */
bool named_call_start(struct named_call *call, struct log *log, struct span name,
		      const char *family);

/* These add an argument. Each distinct value makes a separate row in the views and is never freed,
 * so leave out addresses. A repeated name takes the later value. They fail, and add nothing, if
 * there is no room or if a name or text is too long. */
bool named_call_add(struct named_call *call, struct span name, struct value value);
/* As a number if the whole text is one. */
bool named_call_add_text(struct named_call *call, struct span name, struct span text);
bool named_call_add_list(struct named_call *call, struct span name, const int64_t *integers,
			 size_t count);

/* Gives the draft for a log_record. It lies inside `call`, and may be copied. */
const struct call_draft *named_call_finish(struct named_call *call);

#endif
