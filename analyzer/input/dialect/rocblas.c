/* rocBLAS's trace, bench and profile lines. */
#include "common/prefix.h"
#include "input/dialect/client_line.h"
#include "input/dialect/rocblas_trace.h"

#include <string.h>

#define PREFIX "rocblas"
#define PROFILE_KEY "rocblas_function:"
#define OTHER_VALUE 2.0
#define MOST_STARTS 32 /* in one line; each may cost a pass over it */

struct state {
	/* Once lines end in the atomics mode, one that does not has lost its end. */
	bool states_atomics;
	/* The latest trace line's, if our command for it is not what its bench line will say. */
	uint64_t inexact_key;
	uint64_t dotc_key;
};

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

static void read_options(struct call_draft *draft, const struct command_words *words)
{
	if (word_after(words, "--atomics_allowed"))
		set_atomics(draft, ATOMICS_ALLOWED);
	else if (word_after(words, "--atomics_not_allowed"))
		set_atomics(draft, ATOMICS_NOT_ALLOWED);
}

static enum log_verdict read_bench(struct log *log, struct state *state, struct log_line *line,
				   char *name)
{
	struct client_line bench;
	enum log_verdict verdict =
		read_client_line(&rocblas_client, line, name, read_options, &bench);
	if (verdict != LOG_UNDERSTOOD || add_if_uncatalogued(log, &bench))
		return verdict;
	bench.record.twin_key = key_of(bench.known, &bench.draft);
	if (bench.record.form == LOG_BENCH_FORM && bench.record.twin_key == state->dotc_key)
		bench.record.vendor_command = NULL;
	else if (bench.record.twin_key == state->inexact_key)
		bench.record.vendor_command = bench.command;
	state->inexact_key = state->dotc_key = 0;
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

static bool read_profile_pairs(struct call_draft *draft, const struct catalog_function *function,
			       struct pair_list list, struct log_record *record)
{
	const struct known_form *known = function ? known_form_of(&rocblas_client, function) : NULL;
	if (!known)
		return false;
	draft_start(draft, function);
	int64_t calls = 0;
	while (next_pair(&list)) {
		const struct field *field = field_of_key(known, draft, list.key);
		if (span_is(list.key, "call_count") ? !span_to_integer(list.value, &calls)
		    : field			    ? !read_profile_value(draft, field, list.value)
						    : span_is(list.key, "rocblas_function"))
			return false;
	}
	record->totals = (struct bench_totals){.calls = (uint64_t)calls, .level = 1};
	record->twin_key = key_of(known, draft);
	return list.is_closed && calls > 0;
}

static enum log_verdict read_profile(struct log *log, const char *key)
{
	struct pair_list list = {.next = key, .closing = '}'};
	if (!next_pair(&list))
		return LOG_NOT_UNDERSTOOD;
	const struct catalog_function *function = rocblas_function_logged_as(list.value);
	if (function && !strstr(list.next, "ldc:") && in_place_form_of(function))
		function = in_place_form_of(function);
	struct call_draft draft;
	struct log_record record = {.draft = &draft, .form = LOG_PROFILE_FORM};
	if (!read_profile_pairs(&draft, function, list, &record))
		return LOG_NOT_UNDERSTOOD;
	log_add(log, &record);
	return LOG_UNDERSTOOD;
}

/* Such a line is from before 3.5, whatever came earlier in the log. */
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

static void add_traced(struct log *log, struct state *state, struct call_draft *draft,
		       enum atomics atomics)
{
	const struct known_form *known =
		known_form_of(&rocblas_client, draft->function->routine->catalog);
	struct log_record record = {.draft = draft, .totals = ONE_CALL, .is_no_query = true};
	if (known) {
		set_atomics(draft, atomics);
		record.form = LOG_TRACE_FORM;
		record.twin_key = key_of(known, draft);
		/* From 7.0 on, a bench line does not mention that atomics are not allowed. */
		bool is_inexact = (unknown_inputs(draft) & known->flag_words) ||
				  atomics == ATOMICS_NOT_ALLOWED;
		bool is_dotc = has_prefix(known->form.function.text, "dotc");
		state->inexact_key = is_inexact ? record.twin_key : 0;
		state->dotc_key = is_dotc ? record.twin_key : 0;
	}
	log_add(log, &record);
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
	if (!function && span_is(name, "rocblas_internal"))
		return LOG_UNDERSTOOD;
	if (!function)
		return atomics == ATOMICS_UNSTATED ? LOG_NOT_MINE : LOG_NOT_UNDERSTOOD;
	if (!last && name.start != line->text && !line->may_be_cut)
		return LOG_NOT_MINE;
	state->states_atomics |= atomics != ATOMICS_UNSTATED;
	if (atomics == ATOMICS_UNSTATED && !may_lack_atomics(state, line, function, fields))
		return LOG_NOT_UNDERSTOOD;
	struct call_draft draft;
	if (!read_rocblas_fields(&draft, function, fields)) {
		/* What sets up or asks gives no command, so its values are not needed. */
		if (!(function->flags & CATALOG_NO_BENCH) || strstr(fields.start, PREFIX))
			return LOG_NOT_UNDERSTOOD;
		draft_start(&draft, function);
	}
	add_traced(log, state, &draft, atomics);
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
	if (*end == ':' && has_prefix(start, PROFILE_KEY))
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

/* A line that is not whole may hold a later record that is, where two writers met. */
static enum log_verdict read_line(struct log *log, void *state, struct log_line *line)
{
	enum log_verdict verdict = LOG_NOT_MINE;
	if (is_commented_out(line))
		return verdict;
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

const struct log_dialect rocblas_dialect = {
	/* The last two are in names that are logged without the prefix. */
	.markers = {PREFIX "_", PREFIX "-bench ", "nrm2_", "scal_batched"},
	.state_size = sizeof(struct state),
	.read = read_line,
};
