/* What a reader of one kind of log is given, and how it hands back calls. Formats are told apart
 * line by line, so that they may be mixed. */
#ifndef DIAGTRACE_INPUT_LOG_PARSE_FORMAT_H
#define DIAGTRACE_INPUT_LOG_PARSE_FORMAT_H

#include "common/call/call_draft.h"
#include "common/client/bench_line.h"
#include "input/log/parse/limits.h"

/* Without colour codes, line ending or trailing blanks, and without a launcher's rank tag or a
 * leading timestamp. Other text may still come before the marker. A format that takes the line may
 * write in it. */
struct log_line {
	char *text;
	char *end;    /* its zero byte */
	char *marker; /* where the format's marker starts, or NULL */
	uint64_t number;
	int32_t rank; /* from the tag, or TRACE_NO_RANK; interleaved blocks differ in it */
	/* The input ends without a newline, so the line may lack its end. Unless its own form
	 * shows that it is whole, a record from it says so in its totals. */
	bool may_be_cut;
};

enum log_verdict {
	LOG_NOT_MINE,
	LOG_UNDERSTOOD, /* whether or not it gave a call */
	LOG_NOT_UNDERSTOOD,
};

/* A library may log one call in several forms. For each `twin_key`, the form with the most calls
 * decides how many there were. */
enum log_form {
	LOG_ONLY_FORM,
	LOG_TRACE_FORM,
	LOG_BENCH_FORM,
	LOG_PROFILE_FORM,
	LOG_TYPED_FORM, /* a command after a prompt, whose calls may be logged too */
	LOG_FORM_COUNT,
};

/* Records come in order of entry. Members that are zero are not known. */
struct log_record {
	const struct call_draft *draft;
	/* Its count of calls and its level must be given. */
	struct bench_totals totals;
	uint64_t nested_ns;
	bool has_caller;  /* which is the latest record of the level above */
	bool is_no_query; /* its library logs none, which saves working that out */
	uint32_t pid;
	uint32_t tid;
	enum log_form form;
	uint64_t twin_key;
	/* The command as this release of the vendor's library spells it, rebuilt from checked
	 * words. It is printed as it stands. */
	const char *vendor_command;
	const char *library;
	const struct operand_file *operand_file;
};

#define ONE_CALL ((struct bench_totals){.calls = 1, .level = 1})

struct log;

/* Copies what it needs. */
void log_add(struct log *log, const struct log_record *record);

/* For a record that was held back, and so need not be of the present line's rank. */
void log_add_for_rank(struct log *log, int32_t rank, const struct log_record *record);

/* For a record of several lines that turns out to be bad after its first was understood. */
void log_reject(struct log *log, uint64_t line_number);

/* A line such as the library's version, for the report's header. */
void log_note(struct log *log, const char *library, struct span text);

/* For an input past a limit: says that it has over `limit` of `what`, and exits. */
_Noreturn void log_refuse(const struct log *log, int limit, const char *what);

/* Interns the name of a function that the catalog lacks. NULL if it is too long. */
const char *log_name(struct log *log, struct span name);

/* Counts something interned against the limit on such names. */
void log_count_name(struct log *log, const void *interned);

struct log_format {
	const char *markers[6]; /* the line is offered if it holds one of these */
	size_t state_size;	/* zeroed for each log */
	enum log_verdict (*read)(struct log *log, void *state, struct log_line *line);
	bool reads_unmarked_lines; /* those that no format took, for blocks */
	/* If given, ends open blocks and frees what the state owns. */
	void (*finish)(struct log *log, void *state);
};

/* Ended by NULL. */
extern const struct log_format *const log_formats[];

#endif
