/* rocBLAS's trace, bench and profile lines, and its message about a failed product. */
#include "common/base/prefix.h"
#include "input/log/amd/rocblas_failure.h"
#include "input/log/amd/rocblas_options.h"
#include "input/log/amd/rocblas_trace.h"
#include "input/log/parse/named_call.h"
#include "input/log/parse/writers.h"

#include <string.h>

#define PREFIX "rocblas"
#define PROFILE_KEY "rocblas_function"
#define OTHER_VALUE 2.0 /* a profile has this for any alpha or beta but 0, 1 and -1 */
#define MOST_STARTS 32	/* in one line; each may cost a pass over it */

/* What is known of a rank's handles. A trace line does not say which handle its call used. */
struct handles {
	int64_t count;
	int64_t math_mode; /* the latest that was set */
	bool may_differ;   /* in their math modes */
};

struct state {
	/* Once lines end in the atomics mode, one that does not may have lost its end. */
	bool states_atomics;
	/* The release's default atomics mode, as logged for a new handle. A bench line names the
	 * mode only if it is not the default. */
	bool knows_default;
	enum atomics default_atomics;
	bool has_math_modes;
	struct writers handles; /* by rank */
	/* The latest trace line's call, until its bench line comes. */
	const struct known_form *traced_form;
	struct call_draft traced;
	uint64_t traced_key;
};

/* Whether an earlier log was a trace. If so, it has already counted the calls of this log's bench
 * lines. */
static bool has_read_trace;

static enum atomics atomics_named(struct span word)
{
	if (span_is(word, "atomics_allowed"))
		return ATOMICS_ALLOWED;
	return span_is(word, "atomics_not_allowed") ? ATOMICS_NOT_ALLOWED : ATOMICS_UNSTATED;
}

static uint64_t key_of(const struct known_form *known, const struct call_draft *draft)
{
	return twin_key_of(known, draft, always_traced_words(draft->function->routine->catalog));
}

/* Says whether the bench line is for the call of the latest trace line. Only the inputs that both
 * give are compared. */
static bool repeats_trace(const struct state *state, const struct client_line *bench)
{
	if (!state->traced_form || bench->record.form != LOG_BENCH_FORM)
		return false;
	uint64_t words = bench->given & ~unknown_inputs(&state->traced) &
			 always_traced_words(bench->draft.function->routine->catalog);
	return twin_key_of(state->traced_form, &state->traced, words) ==
	       twin_key_of(bench->known, &bench->draft, words);
}

/* Makes the bench line the twin of the trace line before it. Its command is used only if it has
 * flags or values that the trace line lacks. */
static void join_trace(const struct state *state, struct client_line *bench)
{
	const struct call_draft *traced = &state->traced;
	bench->record.twin_key = state->traced_key;
	/* The bench line says dot for dotc, so trust the trace line. */
	if (traced->function->routine != bench->draft.function->routine) {
		bench->record.vendor_command = NULL;
		return;
	}
	uint64_t lacking = unknown_inputs(traced);
	if (!bench->record.vendor_command && !(lacking & bench->given))
		return;
	FOR_EACH_FIELD(field, traced->function->routine)
		if (field_is_in_shape(traced->function->routine, field) &&
		    !(bench->given >> field->word & 1))
			draft_set(&bench->draft, field,
				  field_value(traced->function->routine, field, traced->inputs));
	respell_line(&rocblas_client, bench);
	bench->record.vendor_command = bench->command;
}

static void take_default_atomics(const struct state *state, struct client_line *bench)
{
	const struct call_draft *draft = &bench->draft;
	if (!state->knows_default || bench->record.form != LOG_BENCH_FORM ||
	    routine_input(draft->function->routine, draft->inputs, "atomics_mode").kind !=
		    VALUE_UNKNOWN)
		return;
	set_atomics(&bench->draft, state->default_atomics);
	if (bench->record.vendor_command)
		respell_line(&rocblas_client, bench);
}

/* Adds the line with no calls, so that flags which the trace could not give are still shown. */
static void add_without_count(struct log *log, struct client_line bench)
{
	bench.record.form = LOG_ONLY_FORM;
	bench.record.totals.calls = 0;
	if (!add_if_uncatalogued(log, &bench))
		log_add(log, &bench.record);
}

static enum log_verdict read_bench(struct log *log, struct state *state, struct log_line *line,
				   char *name)
{
	struct client_line bench;
	enum log_verdict verdict =
		read_client_line(&rocblas_client, line, name, read_rocblas_options, &bench);
	if (verdict != LOG_UNDERSTOOD)
		return verdict;
	if (has_read_trace && bench.record.form == LOG_BENCH_FORM && bench.record.vendor_command)
		add_without_count(log, bench);
	if (add_if_uncatalogued(log, &bench))
		return verdict;
	bench.record.twin_key = key_of(bench.known, &bench.draft);
	/* An unknown math mode is not normally listed after unknown=. If one of our own lines lists
	 * it, keep that. */
	const char *doubts = bench.record.form == LOG_ONLY_FORM ? strstr(name, " unknown=") : NULL;
	if (doubts && strstr(doubts, "math_mode") && !bench.record.totals.left_out)
		bench.record.totals.left_out = "math_mode";
	if (repeats_trace(state, &bench))
		join_trace(state, &bench);
	else
		take_default_atomics(state, &bench);
	state->traced_form = NULL;
	log_add(log, &bench.record);
	return LOG_UNDERSTOOD;
}

/* Reads rocBLAS's message about a failed product. If the call was also logged, as the same _ex
 * function, the two count once. */
static enum log_verdict read_failure(struct log *log, const struct log_line *line)
{
	struct failed_product product;
	struct client_line bench;
	const char *brace = strchr(line->marker, '{');
	if (!brace)
		return LOG_NOT_MINE;
	if (!read_failed_product(brace + 1, &product))
		return LOG_NOT_UNDERSTOOD;
	struct log_line command = {.text = product.command.text};
	if (read_client_line(&rocblas_client, &command, command.text, read_rocblas_options,
			     &bench) != LOG_UNDERSTOOD ||
	    !bench.known)
		return LOG_NOT_UNDERSTOOD;
	bench.record.form = LOG_TYPED_FORM;
	bench.record.twin_key = key_of(bench.known, &bench.draft);
	bench.record.totals.left_out = product.left_out;
	log_add(log, &bench.record);
	return LOG_UNDERSTOOD;
}

static bool read_profile_value(struct call_draft *draft, const struct field *field,
			       struct span text)
{
	double real;
	if (strcmp(field->name, "atomics_mode") == 0) {
		set_atomics(draft, atomics_named(text));
		return atomics_named(text) != ATOMICS_UNSTATED || draft_parse(draft, field, text);
	}
	if (strcmp(field->name, "flags") == 0)
		return read_gemm_flags(draft, field, text);
	if (list_has("alpha beta", span_of(field->name)) && span_to_real(text, &real) &&
	    real == OTHER_VALUE)
		return true;
	return read_client_value(&rocblas_client, draft, field, text);
}

/* A row that was written for the client's --yaml has no count. */
static bool read_count(const struct pair_list *list, struct bench_totals *totals)
{
	return span_to_unsigned(list->value, &totals->calls) && totals->calls > 0;
}

/* Says whether a key belongs after unknown=. Rows for --yaml carry the flags of other functions
 * too, which do not. */
static bool is_new_key(struct span key)
{
	char flag[sizeof(struct client_word)];
	snprintf(flag, sizeof flag, "--%.*s", (int)key.length, key.start);
	return !list_has("M N K iters cold_iters initialization device", key) &&
	       !list_has(rocblas_client.defaults, span_of(flag));
}

static bool read_profile_row(struct log *log, const struct catalog_function *function,
			     struct pair_list list)
{
	const struct known_form *known = known_form_of(&rocblas_client, function);
	struct call_draft draft;
	char left_out[256] = "";
	struct log_record record = {.draft = &draft, .totals = ONE_CALL, .form = LOG_PROFILE_FORM};
	draft_start(&draft, function);
	while (next_pair(&list)) {
		const struct field *field = field_of_key(known, &draft, list.key);
		size_t used = strlen(left_out);
		if (span_is(list.key, "call_count") ? !read_count(&list, &record.totals)
		    : field			    ? !read_profile_value(&draft, field, list.value)
						    : span_is(list.key, PROFILE_KEY))
			return false;
		if (!field && !span_is(list.key, "call_count") && is_new_key(list.key))
			snprintf(left_out + used, sizeof left_out - used, "%s%.*s", used ? "," : "",
				 (int)list.key.length, list.key.start);
	}
	record.totals.left_out = left_out;
	record.twin_key = key_of(known, &draft);
	if (list.is_closed)
		log_add(log, &record);
	return list.is_closed;
}

static bool read_uncatalogued_row(struct log *log, struct pair_list list)
{
	struct named_call call;
	struct log_record record = {.totals = ONE_CALL,
				    .form = LOG_PROFILE_FORM,
				    .twin_key = twin_key_of_name(list.value)};
	if (!named_call_start(&call, log, list.value, PREFIX))
		return false;
	while (next_pair(&list))
		if (span_is(list.key, "call_count")
			    ? !read_count(&list, &record.totals)
			    : !named_call_add_text(&call, list.key, list.value))
			return false;
	if (!list.is_closed)
		return false;
	record.draft = named_call_finish(&call);
	log_add(log, &record);
	return true;
}

static enum log_verdict read_profile(struct log *log, const char *key)
{
	struct pair_list list = {.next = key, .closing = '}'};
	if (!next_pair(&list))
		return LOG_NOT_UNDERSTOOD;
	const struct catalog_function *function = rocblas_function_logged_as(list.value);
	if (function && !strstr(list.next, "ldc") && in_place_form_of(function))
		function = in_place_form_of(function);
	bool understood = function && known_form_of(&rocblas_client, function)
				  ? read_profile_row(log, function, list)
				  : read_uncatalogued_row(log, list);
	return understood ? LOG_UNDERSTOOD : LOG_NOT_UNDERSTOOD;
}

/* Only releases before 3.5 log enumerators as numbers, and their lines have no atomics mode. */
static bool has_numeric_enumerator(struct span fields)
{
	const char *text = fields.start;
	return fields.length > 4 &&
	       list_has("111 112 113 121 122 141 142", (struct span){text + 1, 3}) &&
	       text[4] == ',';
}

static bool may_lack_atomics(struct state *state, const struct log_line *line,
			     const struct catalog_function *function, struct span fields)
{
	if (function->arg_count > 1 && catalog_args_of(function)[1].type == CATALOG_ENUM &&
	    has_numeric_enumerator(fields))
		state->states_atomics = false;
	return !state->states_atomics && !line->may_be_cut;
}

static struct handles *handles_of(struct log *log, struct state *state, const struct log_line *line)
{
	return writer_of(log, &state->handles, line->rank, 0, sizeof(struct handles));
}

static void follow_handles(struct log *log, struct state *state, const struct log_line *line,
			   struct span name, struct span fields)
{
	int64_t mode;
	if (span_is(name, "rocblas_create_handle") || span_is(name, "rocblas_destroy_handle")) {
		struct handles *handles = handles_of(log, state, line);
		handles->count +=
			span_is(name, "rocblas_create_handle") ? 1 : -(handles->count > 0);
		handles->may_differ |= handles->count > 1 && handles->math_mode != 0;
		if (handles->count == 0)
			*handles = (struct handles){0};
	} else if (span_is(name, "rocblas_set_math_mode") && fields.length > 0 &&
		   /* A mode that the device lacks is followed by a remark, and is not set. */
		   span_to_integer((struct span){fields.start + 1, fields.length - 1}, &mode)) {
		struct handles *handles = handles_of(log, state, line);
		handles->math_mode = mode;
		handles->may_differ |= handles->count > 1 && mode != 0;
		state->has_math_modes |= mode != 0;
	}
}

static void add_traced(struct log *log, struct state *state, const struct log_line *line,
		       struct call_draft *draft, struct bench_totals totals)
{
	const struct routine *routine = draft->function->routine;
	const struct known_form *known = known_form_of(&rocblas_client, routine->catalog);
	struct log_record record = {.draft = draft, .totals = totals, .is_no_query = true};
	const struct field *math = state->has_math_modes ? draft_field(draft, "math_mode") : NULL;
	if (known && math) {
		const struct handles *handles = handles_of(log, state, line);
		if (handles->math_mode != 0)
			draft_set(draft, math, integer_value(handles->math_mode));
		record.totals.left_out = handles->may_differ ? "math_mode" : NULL;
	}
	if (known) {
		record.form = LOG_TRACE_FORM;
		record.twin_key = state->traced_key = key_of(known, draft);
		state->traced_form = known;
		state->traced.function = draft->function;
		memcpy(state->traced.inputs, draft->inputs,
		       routine->input_words * sizeof *draft->inputs);
	}
	log_add(log, &record);
}

/* Reads a trace line for a function that the catalog lacks. Only the atomics mode at its end tells
 * it from other text that names a function. */
static enum log_verdict read_uncatalogued(struct log *log, struct span name, enum atomics atomics)
{
	struct named_call call;
	if (span_is(name, "rocblas_internal"))
		return LOG_UNDERSTOOD;
	if (atomics == ATOMICS_UNSTATED)
		return LOG_NOT_MINE;
	if (!has_prefix(name.start, PREFIX "_") ||
	    memmem(name.start + 1, name.length - 1, PREFIX, strlen(PREFIX)) ||
	    !named_call_start(&call, log, name, PREFIX))
		return LOG_NOT_UNDERSTOOD;
	log_add(log, &(struct log_record){.draft = named_call_finish(&call),
					  .totals = ONE_CALL,
					  .form = LOG_TRACE_FORM,
					  .twin_key = twin_key_of_name(name)});
	return LOG_UNDERSTOOD;
}

static enum log_verdict read_trace(struct log *log, struct state *state,
				   const struct log_line *line, struct span name)
{
	struct span fields = {name.start + name.length, line->end - name.start - name.length};
	const char *last = memrchr(fields.start, ',', fields.length);
	enum atomics atomics = last ? atomics_named((struct span){last + 1, line->end - last - 1})
				    : ATOMICS_UNSTATED;
	if (atomics != ATOMICS_UNSTATED)
		fields.length = last - fields.start;

	const struct catalog_function *function = rocblas_function_logged_as(name);
	if (!function)
		return read_uncatalogued(log, name, atomics);
	if (!last && name.start != line->text && !line->may_be_cut)
		return LOG_NOT_MINE;
	state->states_atomics |= atomics != ATOMICS_UNSTATED;
	struct bench_totals totals = ONE_CALL;
	totals.may_be_cut =
		atomics == ATOMICS_UNSTATED && !may_lack_atomics(state, line, function, fields);
	struct call_draft draft;
	bool is_read = read_rocblas_fields(&draft, function, fields);
	if (function->flags & CATALOG_NO_BENCH) {
		/* Set-up and query functions have no bench line, so their values are not needed. */
		if (!is_read && (strstr(fields.start, PREFIX) || !draft_start(&draft, function)))
			return LOG_NOT_UNDERSTOOD;
		follow_handles(log, state, line, name, fields);
		if (atomics != ATOMICS_UNSTATED && span_is(name, "rocblas_create_handle")) {
			state->knows_default = true;
			state->default_atomics = atomics;
		}
	} else {
		if (!is_read && (atomics != ATOMICS_UNSTATED ||
				 !read_first_rocblas_fields(&draft, function, fields)))
			return LOG_NOT_UNDERSTOOD;
		totals.may_be_cut |= !is_read;
		set_atomics(&draft, atomics);
	}
	add_traced(log, state, line, &draft, totals);
	return LOG_UNDERSTOOD;
}

static enum log_verdict read_from(struct log *log, struct state *state, struct log_line *line,
				  char *start)
{
	if (has_prefix(start, PREFIX "-bench "))
		return read_bench(log, state, line, start);
	const char *end = start;
	while ((*end >= 'a' && *end <= 'z') || (*end >= '0' && *end <= '9') || *end == '_')
		end++;
	if (end[*end == '\'' || *end == '"'] == ':' &&
	    span_is((struct span){start, end - start}, PROFILE_KEY))
		return read_profile(log, start);
	if (*end == ',' ? end[1] == ' ' : *end != '\0')
		return LOG_NOT_MINE;
	return read_trace(log, state, line, (struct span){start, end - start});
}

static char *first_name(const struct log_line *line)
{
	char *name = line->marker == line->text ? line->marker : strstr(line->text, PREFIX);
	if (name)
		return name;
	for (name = line->marker; name > line->text && name[-1] >= 'a' && name[-1] <= 'z';)
		name--;
	return name;
}

/* Two threads may write into one line. If the first record in it is broken, a later one may still
 * be complete. */
static enum log_verdict read_line(struct log *log, void *state, struct log_line *line)
{
	enum log_verdict verdict = LOG_NOT_MINE;
	if (is_commented_out(line))
		return verdict;
	if (has_prefix(line->marker, FAILURE_MARKER))
		return read_failure(log, line);
	char *start = first_name(line);
	for (int tried = 0; start && tried < MOST_STARTS;
	     tried++, start = strstr(start + 1, PREFIX)) {
		enum log_verdict part = read_from(log, state, line, start);
		if (part == LOG_UNDERSTOOD)
			return verdict == LOG_NOT_MINE ? part : verdict;
		verdict = part == LOG_NOT_MINE ? verdict : part;
	}
	return verdict;
}

static void finish(struct log *log, void *context)
{
	(void)log;
	struct state *state = context;
	has_read_trace |= state->states_atomics;
	writers_free(&state->handles);
}

/* Bench and profile lines lack the modes that a trace has, so a trace should be read first. */
static bool is_read_last(const struct log_line *first)
{
	return strstr(first->text, PREFIX "-bench ") || strstr(first->text, PROFILE_KEY ":");
}

const struct log_format rocblas_log_format = {
	/* The last two are in names that are logged without the prefix. */
	.markers = {PREFIX "_", PREFIX "-bench ", FAILURE_MARKER, "nrm2_", "scal_batched"},
	.state_size = sizeof(struct state),
	.read = read_line,
	.finish = finish,
	.is_read_last = is_read_last,
};
