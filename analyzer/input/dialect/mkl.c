/* MKL_VERBOSE: a function in upper case, its arguments in order as they were after the call, and
 * its time. Arrays, and usually real scalars, are addresses. */
#include "common/bench_parse.h"
#include "common/prefix.h"
#include "input/log_dialect.h"

#include <ctype.h>
#include <string.h>

#define MARKER "MKL_VERBOSE "

/* Calls come in runs, and finding a function by its upper-case name is not free. */
struct state {
	char name[32];
	const struct catalog_function *function;
};

static const struct catalog_function *function_named(struct state *state, struct span name)
{
	if (name.length >= sizeof state->name)
		return NULL;
	if (!span_is(name, state->name)) {
		struct catalog_spelling spelling;
		*(char *)mempcpy(state->name, name.start, name.length) = '\0';
		bool known = catalog_recognise(state->name, &spelling) &&
			     spelling.function->abi == CATALOG_ABI_FORTRAN;
		state->function = known ? spelling.function : NULL;
	}
	return state->function;
}

static bool is_address(struct span text)
{
	if (text.length > 2 && text.start[0] == '0' && text.start[1] == 'x')
		return true;
	/* On Windows it is sixteen digits with no prefix. */
	return span_is(text, "(nil)") ||
	       (text.length == 16 && text.start[0] == '0' && !memchr(text.start, '.', 16));
}

/* A batch of several groups has a list such as {4,4,4}. Gives the value that all of them have, or
 * no text. */
static struct span shared_by_groups(struct span list)
{
	struct span first = {list.start + 1, strcspn(list.start + 1, ",}")};
	size_t period = first.length + 1;
	for (size_t i = 1 + period; i + 1 < list.length; i++)
		if (list.start[i] != list.start[i - period])
			return span_of("");
	return (list.length - 1) % period == 0 ? first : span_of("");
}

static bool read_argument(struct call_draft *draft, const struct catalog_arg *arg,
			  const struct field *field, struct span text)
{
	if (text.length == 0)
		return false;
	if (arg->grouping == CATALOG_PER_GROUP && text.start[0] == '{') {
		text = shared_by_groups(text);
		if (text.length == 0)
			return true;
	}
	/* What a scalar held before the call changed it is not known. */
	if (!field || is_address(text) || arg->direction == CATALOG_INOUT)
		return true;
	if (field->type == FIELD_LETTER)
		text.length = 1;
	return draft_parse(draft, field, text);
}

/* Gives the closing parenthesis, or NULL. */
static const char *read_arguments(struct call_draft *draft, const char *opening)
{
	const struct catalog_function *function = draft->function->routine->catalog;
	const char *at = opening;
	for (unsigned i = 0; i < function->arg_count; i++) {
		const char *start = ++at;
		if (*at == '(')
			at = strchrnul(at, ')') + (strchr(at, ')') != NULL);
		if (*at == '{')
			at = strchrnul(at, '}');
		while (*at && *at != ',' && *at != ')')
			at++;
		if (*at != (i + 1 < function->arg_count ? ',' : ')') ||
		    !read_argument(draft, &catalog_args_of(function)[i], draft->arg_fields[i],
				   (struct span){start, at - start}))
			return NULL;
	}
	return *at == ')' ? at : NULL;
}

static enum log_verdict read_line(struct log *log, void *state, struct log_line *line)
{
	const char *name = line->marker + strlen(MARKER);
	if (has_prefix(name, "Intel(R) ") || has_prefix(name, "oneMKL ")) {
		log_note(log, "MKL", span_of(name));
		return LOG_UNDERSTOOD;
	}
	const char *opening = name;
	while (isalnum((uint8_t)*opening) || *opening == '_')
		opening++;
	if (*opening != '(')
		return line->may_be_cut && !*opening ? LOG_NOT_UNDERSTOOD : LOG_NOT_MINE;

	struct call_draft draft;
	struct log_record record = {.draft = &draft, .totals = ONE_CALL};
	if (!draft_start(&draft, function_named(state, (struct span){name, opening - name})))
		return LOG_NOT_UNDERSTOOD;
	const char *closing = read_arguments(&draft, opening);
	if (!closing)
		return LOG_NOT_UNDERSTOOD;
	const char *time = closing + 1 + strspn(closing + 1, " ");
	parse_duration((struct span){time, strcspn(time, " ")}, &record.totals.total_ns);
	log_add(log, &record);
	return LOG_UNDERSTOOD;
}

const struct log_dialect mkl_dialect = {
	.markers = {MARKER}, .state_size = sizeof(struct state), .read = read_line};
