/* MKL_VERBOSE: a function in upper case, its arguments in order as they were after the call, and
 * its time. Arrays, and usually real scalars, are addresses. */
#include "common/base/prefix.h"
#include "common/client/bench_parse.h"
#include "input/log/intel/mkl_fft.h"
#include "input/log/parse/scan.h"

#include <ctype.h>
#include <string.h>

#define MARKER "MKL_VERBOSE "

struct arguments {
	struct span items[CATALOG_MAX_ARGS];
	unsigned count;
};

/* Caches the latest function. Calls come in runs, and the look-up by upper-case name is slow. */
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
	/* MKL logs values after the call, so the input value of an in-out scalar is unknown. */
	if (!field || is_address(text) || arg->direction == CATALOG_INOUT)
		return true;
	if (field->type == FIELD_LETTER)
		text.length = 1;
	return draft_parse(draft, field, text);
}

/* Lists and complex numbers have commas of their own. */
static char *end_of_argument(char *at)
{
	static const bool is_punctuation[UINT8_MAX + 1] = {
		['\0'] = true, [','] = true, [')'] = true, ['('] = true, ['{'] = true};

	for (;; at++) {
		while (!is_punctuation[(uint8_t)*at])
			at++;
		if (*at != '(' && *at != '{')
			return at;
		at = strchrnul(at, *at == '(' ? ')' : '}');
		if (!*at)
			return at;
	}
}

/* Gives the closing parenthesis, or NULL. */
static char *split_arguments(char *at, struct arguments *arguments)
{
	for (arguments->count = 0; *at != ')'; arguments->count++) {
		if (!*at || arguments->count == CATALOG_MAX_ARGS)
			return NULL;
		char *start = ++at;
		while (*start == ' ')
			at = ++start;
		at = end_of_argument(at);
		arguments->items[arguments->count] = (struct span){start, at - start};
	}
	return at;
}

static bool read_arguments(struct call_draft *draft, const struct arguments *arguments)
{
	const struct catalog_arg *args = catalog_args_of(draft->function->routine->catalog);
	for (unsigned i = 0; i < arguments->count; i++)
		if (!read_argument(draft, &args[i], draft->arg_fields[i], arguments->items[i]))
			return false;
	return true;
}

/* ScaLAPACK's last values have names. The others are known only by their positions. */
static void add_argument(struct named_call *call, unsigned position, struct span text)
{
	const char *equals = memchr(text.start, '=', text.length);
	struct span name = {text.start, equals ? equals - text.start : 0};
	if (equals)
		text = (struct span){equals + 1, text.length - name.length - 1};
	char numbered[16];
	snprintf(numbered, sizeof numbered, "arg%u", position + 1);
	if (text.length > 0 && !is_address(text))
		named_call_add_text(call, equals ? name : span_of(numbered), text);
}

static bool read_uncatalogued(struct log *log, struct named_call *call, struct span name,
			      const struct arguments *arguments)
{
	char lower[LOG_LONGEST_NAME];
	if (name.length > sizeof lower)
		return false;
	for (size_t i = 0; i < name.length; i++)
		lower[i] = (char)tolower((uint8_t)name.start[i]);
	bool is_fft = span_is(name, "FFT");
	if (!named_call_start(call, log, (struct span){lower, name.length}, is_fft ? "fft" : "mkl"))
		return false;
	for (unsigned i = 0; i < arguments->count; i++) {
		struct span text = arguments->items[i];
		/* Another thread's line may have come in the middle of this one. */
		if (memmem(text.start, text.length, MARKER, strlen(MARKER)))
			return false;
		if (is_fft && i > 0)
			read_mkl_fft_setting(call, text);
		else if (!is_fft || !read_mkl_transform(call, text))
			add_argument(call, i, text);
	}
	return true;
}

/* Some locales write a decimal comma, and people mark a time with Markdown's stars. */
static bool read_time(char *text, uint64_t *ns)
{
	text += strspn(text, " *");
	char *after_digits = text + count_digits(text);
	if (*after_digits == ',')
		*after_digits = '.';
	return parse_duration((struct span){text, strcspn(text, " *")}, ns);
}

static enum log_verdict read_line(struct log *log, void *state, struct log_line *line)
{
	char *start = line->marker + strlen(MARKER);
	if (has_prefix(start, "Intel(R) ") || has_prefix(start, "oneMKL ")) {
		log_note(log, "MKL", span_of(start));
		return LOG_UNDERSTOOD;
	}
	/* A GPU's functions have C++ names, such as oneapi::mkl::blas::gemm<float>. */
	char *opening = start;
	while (isalnum((uint8_t)*opening) || (*opening && strchr("_:<>[]", *opening)))
		opening++;
	if (*opening != '(')
		return line->may_be_cut && !*opening ? LOG_NOT_UNDERSTOOD : LOG_NOT_MINE;
	struct span name = {start, opening - start};
	struct arguments arguments;
	char *closing = split_arguments(opening, &arguments);
	if (!closing)
		return LOG_NOT_UNDERSTOOD;

	struct named_call call;
	struct log_record record = {.draft = &call.draft, .totals = ONE_CALL};
	const struct catalog_function *function = function_named(state, name);
	/* A complex result is returned through a first argument. */
	if (function && catalog_type_is_complex(function->result_type) &&
	    arguments.count == function->arg_count + 1U)
		memmove(arguments.items, arguments.items + 1,
			--arguments.count * sizeof *arguments.items);
	if (function && function->arg_count == arguments.count) {
		draft_start(&call.draft, function);
		if (!read_arguments(&call.draft, &arguments))
			return LOG_NOT_UNDERSTOOD;
	} else {
		if (!read_uncatalogued(log, &call, name, &arguments))
			return LOG_NOT_UNDERSTOOD;
		named_call_finish(&call);
	}
	bool is_timed = read_time(closing + 1, &record.totals.total_ns);
	record.totals.may_be_cut = line->may_be_cut && !is_timed;
	log_add(log, &record);
	return LOG_UNDERSTOOD;
}

const struct log_format mkl_log_format = {
	.markers = {MARKER}, .state_size = sizeof(struct state), .read = read_line};
