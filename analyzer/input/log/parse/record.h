/* What a format makes of one logged call, or of one row of a profile. */
#ifndef DIAGTRACE_INPUT_LOG_PARSE_RECORD_H
#define DIAGTRACE_INPUT_LOG_PARSE_RECORD_H

#include "common/call/call_draft.h"
#include "common/client/bench_line.h"

/* A library may log one call in several forms, such as a trace line and a bench line. Such records
 * are "twins", and share a `twin_key`. For each key, the number of calls is that of the form that
 * reports the most. */
enum log_form {
	LOG_ONLY_FORM, /* it has no twins, and always counts */
	LOG_TRACE_FORM,
	LOG_BENCH_FORM,
	LOG_PROFILE_FORM,
	LOG_TYPED_FORM, /* a command after a prompt, whose calls may be logged too */
	LOG_FORM_COUNT,
};

/* Records are added in the order in which their calls began. Members that are zero are unknown. */
struct log_record {
	const struct call_draft *draft;
	struct bench_totals totals; /* `calls` and `level` are required */
	uint64_t nested_ns;
	bool has_caller;  /* the caller is the latest record of the level above */
	bool is_no_query; /* the library logs no workspace queries, so skip the test for one */
	uint32_t pid;
	uint32_t tid;
	enum log_form form;
	uint64_t twin_key;
	/* The command as this release of the vendor's library spells it. It is printed unchanged,
	 * so it must be built from checked words: see command_text.h. */
	const char *vendor_command;
	const char *library;
	const struct operand_file *operand_file;
};

#define ONE_CALL ((struct bench_totals){.calls = 1, .level = 1})

/* The totals of a line, multiplied by its `repeats`. */
struct bench_totals repeated_totals(struct bench_totals totals, uint64_t repeats);

#endif
