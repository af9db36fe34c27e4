/* CUSOLVERDN_LOG_LEVEL=5: [cusolverDn][pid][Api][function] name=value ... */
#include "common/base/hash_table.h"
#include "common/base/prefix.h"
#include "input/log/nvidia/arguments.h"

#include <stdlib.h>

#define MARKER "[cusolverDn]["
#define API "][Api]["
#define PREFIX "cusolverDn"
#define UNTYPED "_legacy" /* stands for all four precisions of a function */

/* cusolverDnDgetrf calls cusolverDnXgetrf, and both are logged. A thread's latest typed call is
 * kept, so that the inner call can be recognised and skipped. */
struct latest_call {
	char routine[32]; /* its name after the precision, or empty */
};

static bool is_inner_call(struct hash_table *threads, uint64_t thread, struct span name,
			  const struct call_draft *draft, bool is_typed, const char *arguments)
{
	struct latest_call *latest = hash_table_obtain(threads, thread, sizeof *latest);
	size_t skipped = strlen(PREFIX "X");
	if (name.length <= skipped || name.length - skipped >= sizeof latest->routine)
		return false;
	struct span routine = {name.start + skipped, name.length - skipped};
	bool is_inner =
		!is_typed && span_is(routine, latest->routine) && strstr(arguments, " params=0x0 ");
	if (is_typed)
		*(char *)mempcpy(latest->routine, routine.start, routine.length) = '\0';
	else if (is_inner || !routine_is_queried(draft->function->routine, draft->inputs))
		latest->routine[0] = '\0';
	return is_inner;
}

/* Letters are logged as their codes. */
static bool read_value(struct call_draft *draft, const struct field *field, struct span text)
{
	int64_t code;
	if (field->type == FIELD_LETTER && span_to_integer(text, &code))
		return code > ' ' && code <= '~' &&
		       draft_set(draft, field, (struct value){VALUE_LETTER, .integer = code});
	return draft_parse(draft, field, text);
}

/* Clears `may_be_cut` unless the line ends in a value that was used. */
static bool read_arguments(struct call_draft *draft, const char *text, bool by_position,
			   bool *may_be_cut)
{
	bool is_unended = *may_be_cut;
	*may_be_cut = false;
	for (unsigned position = 0; *(text += strspn(text, " ")); position++) {
		struct span name = {text, strcspn(text, "= ")};
		if (text[name.length] != '=')
			return is_unended && !text[name.length];
		text += name.length + 1;
		struct span value = {text, strcspn(text, ", ")};
		text += strcspn(text, " ");
		const struct field *field =
			span_is(name, "deterministicMode")
				? draft_field(draft, "deterministic_mode")
				: logged_argument(draft, name,
						  by_position ? position : CATALOG_MAX_ARGS);
		bool was_read = field && read_value(draft, field, value);
		if (is_unended && !*text)
			*may_be_cut = was_read;
		else if (field && !was_read)
			return false;
	}
	return true;
}

static bool add_unknown_function(struct log *log, struct span name, const char *text,
				 struct log_record record)
{
	struct named_call call;
	if (!start_unknown_function(&call, log, name, "cusolver"))
		return false;
	for (; *(text += strspn(text, " ")); text += strcspn(text, " ")) {
		struct span argument = {text, strcspn(text, "= ")};
		const char *value = text + argument.length + 1;
		if (text[argument.length] == '=')
			add_unknown_argument(&call, argument,
					     (struct span){value, strcspn(value, ", ")});
	}
	record.draft = finish_unknown_function(&call);
	log_add(log, &record);
	return true;
}

static enum log_verdict read_line(struct log *log, void *threads, struct log_line *line)
{
	const char *digits = line->marker + strlen(MARKER);
	const char *level = strchrnul(digits, ']');
	if (!has_prefix(level, API))
		return line->may_be_cut && !strchr(level, ' ') ? LOG_NOT_UNDERSTOOD
							       : LOG_UNDERSTOOD;
	struct span name = {level + strlen(API), strcspn(level + strlen(API), "]")};
	const char *arguments = name.start + name.length;
	size_t suffix = strlen(UNTYPED);
	bool untyped = name.length > suffix && memcmp(arguments - suffix, UNTYPED, suffix) == 0;
	name.length -= untyped ? suffix : 0;

	int64_t pid;
	if (*arguments++ != ']' || !span_to_integer((struct span){digits, level - digits}, &pid))
		return LOG_NOT_UNDERSTOOD;
	struct call_draft draft;
	struct log_record record = {.draft = &draft, .totals = ONE_CALL, .pid = (uint32_t)pid};
	record.totals.may_be_cut = line->may_be_cut;
	if (!draft_start(&draft, catalog_find(name.start, name.length)))
		return add_unknown_function(log, name, arguments, record) ? LOG_UNDERSTOOD
									  : LOG_NOT_UNDERSTOOD;

	/* A _legacy name has no precision, so it is read as the X function, with unknown types. */
	if (!read_arguments(&draft, arguments, !untyped, &record.totals.may_be_cut) ||
	    (untyped ? line->may_be_cut || !strstr(arguments, "info=") : !has_all_it_needs(&draft)))
		return LOG_NOT_UNDERSTOOD;
	bool is_typed = untyped || name.start[strlen(PREFIX)] != 'X';
	if (!is_inner_call(threads, hash_word((uint32_t)line->rank, pid), name, &draft, is_typed,
			   arguments))
		log_add(log, &record);
	return LOG_UNDERSTOOD;
}

static void finish(struct log *log, void *threads)
{
	(void)log;
	hash_table_free(threads, free);
}

const struct log_format cusolver_log_format = {
	.markers = {MARKER},
	.state_size = sizeof(struct hash_table),
	.read = read_line,
	.finish = finish,
};
