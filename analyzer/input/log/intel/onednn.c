/* ONEDNN_VERBOSE: fields with commas between. The marker may be followed by the format's version, a
 * timestamp and a component. Then come the operation and, for an execution, a template's fields. */
#include "common/base/allocate.h"
#include "common/base/count.h"
#include "common/base/prefix.h"
#include "input/log/intel/benchdnn.h"
#include "input/log/parse/parse_cache.h"

#include <ctype.h>
#include <stdlib.h>

#define DIGITS "0123456789"
#define MOST_FIELDS 24
#define LONGEST_WRAPPED_LINE 16384

enum column {
	ENGINE,
	KIND,
	IMPLEMENTATION,
	PROPAGATION,
	TENSORS,
	ATTRIBUTES,
	AUXILIARY,
	PROBLEM,
	TIME,
	COLUMN_COUNT,
};

static const char *const column_names[COLUMN_COUNT] = {
	"engine",     "primitive", "implementation", "prop_kind", "memory_descriptors",
	"attributes", "auxiliary", "problem_desc",   "exec_time"};

struct fields {
	struct span items[MOST_FIELDS];
	size_t count;
};

/* One execution: its line from the first field after `exec,`, and where that came from. */
struct execution {
	const char *text;
	double start_ms; /* 0 if the log has no timestamps */
	uint64_t line_number;
	uint64_t repeats;
	int32_t rank;
	bool is_partition; /* of a graph */
	bool may_be_cut;
};

struct state {
	struct hash_table cache;
	/* The column names from the log's template line, if they are not the usual ones. */
	const char *template_names[MOST_FIELDS];
	size_t template_count;
	bool follows_primitive; /* a primitive has run since the last partition */
	double primitive_start_ms;
	/* An execution whose line a terminal may have wrapped, waiting for the rest. Its text is
	 * NULL if there is none. */
	struct execution held;
	uint64_t last_held_line;
	size_t held_width; /* of its latest piece */
	size_t wrap_width; /* once a line has been seen to wrap */
	char held_text[LONGEST_WRAPPED_LINE];
};

struct reading {
	struct call_draft draft;
	struct benchdnn_line line;
};

static bool split_fields(const char *text, struct fields *fields)
{
	for (fields->count = 0; fields->count < MOST_FIELDS;) {
		const char *end = strchrnul(text, ',');
		fields->items[fields->count++] = (struct span){text, end - text};
		if (!*end)
			return true;
		text = end + 1;
	}
	return false;
}

static bool is_digits(struct span text)
{
	return text.length > 0 && strspn(text.start, DIGITS) >= text.length;
}

/* Quotes or other output may follow a time. Some locales give it a decimal comma. */
static bool read_time(struct span text, uint64_t *ns)
{
	char number[32];
	size_t length = strspn(text.start, DIGITS ".,e+-");
	length = length < text.length ? length : text.length;
	char next = length < text.length ? text.start[length] : ' ';
	if (length >= sizeof number || next == 'x' || next == ':' || next == '_')
		return false;
	*(char *)mempcpy(number, text.start, length) = '\0';
	char *comma = strchr(number, ',');
	if (comma)
		*comma = '.';
	double ms;
	if (!span_to_real(span_of(number), &ms) || !(ms >= 0 && ms * 1e6 < (double)INT64_MAX))
		return false;
	*ns = (uint64_t)(ms * 1e6 + 0.5);
	return true;
}

/* Tells a problem, such as 2x3:3x4 or mb2_ic8, from a setting. */
static bool is_problem(struct span text)
{
	if (text.length == 0 || isdigit((uint8_t)*text.start))
		return text.length > 0;
	return !memchr(text.start, ':', text.length) && strcspn(text.start, DIGITS) < text.length;
}

/* Early releases lack the engine or one of the two fields of settings, which are read alike. */
static bool place_as_usual(struct fields *fields, struct span columns[COLUMN_COUNT], bool has_time)
{
	struct span *items = fields->items;
	size_t count = fields->count;
	count -= count > 1 && items[count - 1].length == 0;
	if (has_time && count == COLUMN_COUNT + 1 && is_digits(items[TIME]))
		items[TIME].length += 1 + items[--count].length;
	bool has_engine = has_prefix(items->start, "cpu") || has_prefix(items->start, "gpu");
	size_t first = has_engine || count == COLUMN_COUNT ? ENGINE : KIND;
	size_t leading = ATTRIBUTES - first;
	if (count < leading + 2 + has_time || count > COLUMN_COUNT - first - !has_time)
		return false;
	columns[ENGINE] = span_of("cpu");
	memcpy(&columns[first], items, (leading + 2) * sizeof *items);
	size_t problem = count - 1 - has_time;
	columns[AUXILIARY].length *= problem > leading + 1;
	columns[PROBLEM] = items[problem];
	columns[TIME] = has_time ? items[count - 1] : span_of("");
	return count == COLUMN_COUNT || is_problem(columns[PROBLEM]);
}

static enum column column_named(const char *name)
{
	enum column column = 0;
	while (column < COLUMN_COUNT && strcmp(name, column_names[column]) != 0)
		column++;
	return column;
}

static bool place(const struct state *state, struct fields *fields,
		  struct span columns[COLUMN_COUNT], bool has_time)
{
	for (int i = 0; i < COLUMN_COUNT; i++)
		columns[i] = span_of("");
	if (fields->count != state->template_count)
		return place_as_usual(fields, columns, has_time);
	for (size_t i = 0; i < fields->count; i++)
		if (column_named(state->template_names[i]) < COLUMN_COUNT)
			columns[column_named(state->template_names[i])] = fields->items[i];
	return true;
}

static void read_template(struct log *log, struct state *state, const char *text)
{
	struct fields fields;
	skip_prefix(&text, "timestamp,");
	if (!skip_prefix(&text, "operation,") || !split_fields(text, &fields))
		return;
	hash_table_free(&state->cache, free);
	bool is_usual = fields.count == COLUMN_COUNT;
	unsigned seen = 0;
	for (size_t i = 0; i < fields.count; i++) {
		const char *name = log_name(log, fields.items[i]);
		state->template_names[i] = name ? name : "";
		is_usual &= column_named(state->template_names[i]) == i;
		seen |= 1U << column_named(state->template_names[i]);
	}
	bool is_whole = (seen >> KIND & 1) && (seen >> PROBLEM & 1) && (seen >> TIME & 1);
	state->template_count = is_usual || !is_whole ? 0 : fields.count;
}

static bool read_columns(struct log *log, const struct state *state,
			 char *const texts[COLUMN_COUNT], struct reading *reading)
{
	struct onednn_primitive primitive = {.engine = texts[ENGINE],
					     .kind = texts[KIND],
					     .implementation = texts[IMPLEMENTATION],
					     .propagation = texts[PROPAGATION],
					     .problem = texts[PROBLEM]};
	struct named_call call;
	if (!onednn_read_tensors(&primitive, texts[TENSORS]) ||
	    !onednn_start_call(&call, log, primitive.kind))
		return false;
	onednn_read_settings(&primitive, texts[ATTRIBUTES]);
	onednn_read_settings(&primitive, texts[AUXILIARY]);
	/* An unknown column might change the work, so its name goes after unknown=. Its value is
	 * dropped, since it might differ on every line. */
	for (size_t i = 0; i < state->template_count; i++)
		if (column_named(state->template_names[i]) == COLUMN_COUNT)
			onednn_add_setting(&primitive, state->template_names[i], "");
	onednn_describe(&primitive, &call);
	*reading = (struct reading){*named_call_finish(&call), benchdnn_line_for(&primitive)};
	return true;
}

static bool read_primitive(struct log *log, struct state *state, const char *text,
			   const struct span columns[COLUMN_COUNT], struct reading *reading)
{
	struct span key = {text, columns[PROBLEM].start + columns[PROBLEM].length - text};
	bool has_key = state->template_count == 0;
	if (has_key && parse_cache_find(&state->cache, key, reading, sizeof *reading))
		return true;
	char *texts[COLUMN_COUNT];
	for (int i = 0; i < COLUMN_COUNT; i++)
		texts[i] = checked(strndup(columns[i].start, columns[i].length));
	bool understood = read_columns(log, state, texts, reading);
	for (int i = 0; i < COLUMN_COUNT; i++)
		free(texts[i]);
	if (understood && has_key)
		parse_cache_add(&state->cache, key, reading, sizeof *reading);
	return understood;
}

static bool add_primitive(struct log *log, struct state *state, const struct execution *execution,
			  bool has_time)
{
	struct fields fields;
	struct span columns[COLUMN_COUNT];
	struct reading reading;
	struct bench_totals totals = ONE_CALL;
	if (!split_fields(execution->text, &fields) || !place(state, &fields, columns, has_time) ||
	    (has_time && !read_time(columns[TIME], &totals.total_ns)) ||
	    !read_primitive(log, state, execution->text, columns, &reading))
		return false;
	totals.may_be_cut = execution->may_be_cut || !has_time;
	totals.left_out = reading.line.left_out;
	log_add_for_rank(log, execution->rank,
			 &(struct log_record){.draft = &reading.draft,
					      .totals = repeated_totals(totals, execution->repeats),
					      .vendor_command = reading.line.command});
	state->follows_primitive = true;
	state->primitive_start_ms = execution->start_ms;
	return true;
}

/* A graph partition is logged after the primitives that it ran, and its time includes theirs. So it
 * is counted only if it ran none. Without timestamps, any primitive since the last partition is
 * taken to be its own. */
static bool add_partition(struct log *log, struct state *state, const struct execution *execution)
{
	static const char *const names[] = {"engine", NULL, "partition", "ops", NULL, "tensors"};

	struct fields fields;
	struct bench_totals totals = {.calls = 1, .level = 1, .may_be_cut = execution->may_be_cut};
	if (!split_fields(execution->text, &fields) || fields.count < COLUMN_COUNT ||
	    !read_time(fields.items[fields.count - 1], &totals.total_ns))
		return false;
	bool ran_primitives =
		state->follows_primitive && state->primitive_start_ms >= execution->start_ms;
	state->follows_primitive = false;
	struct named_call call;
	if (ran_primitives || !onednn_start_call(&call, log, "graph"))
		return true;
	for (size_t i = 0; i < COUNT(names); i++)
		if (names[i])
			named_call_add_text(&call, span_of(names[i]), fields.items[i]);
	log_add_for_rank(
		log, execution->rank,
		&(struct log_record){.draft = named_call_finish(&call),
				     .totals = repeated_totals(totals, execution->repeats)});
	return true;
}

static bool add_execution(struct log *log, struct state *state, const struct execution *execution)
{
	return execution->is_partition ? add_partition(log, state, execution)
				       : add_primitive(log, state, execution, true);
}

static void release_held(struct log *log, struct state *state)
{
	const struct execution *held = &state->held;
	if (held->text && !add_execution(log, state, held) &&
	    (held->is_partition || !add_primitive(log, state, held, false)))
		log_reject(log, held->line_number);
	state->held.text = NULL;
}

/* Adds the execution, or holds it if the next line may continue it. That is so if it is incomplete,
 * or if it is exactly as wide as a wrapped line, and so may lack the last digits of its time. */
static enum log_verdict add_or_hold(struct log *log, struct state *state,
				    struct execution execution, const struct log_line *line)
{
	size_t width = line->end - line->text;
	state->held.text = NULL;
	if (width != state->wrap_width && add_execution(log, state, &execution))
		return LOG_UNDERSTOOD;
	size_t length = strlen(execution.text);
	if (length >= sizeof state->held_text)
		return LOG_NOT_UNDERSTOOD;
	execution.text = memmove(state->held_text, execution.text, length + 1);
	state->held = execution;
	state->last_held_line = line->number;
	state->held_width = width;
	return LOG_UNDERSTOOD;
}

/* A blank at the end of a wrapped line is lost. Says whether one belongs here, before a tensor or
 * an attribute. */
static bool lacks_blank(const char *before, size_t length, const char *after)
{
	return length >= 2 && (!strchr(",:+_", before[length - 1]) || before[length - 2] == ':') &&
	       (has_prefix(after, "src") || has_prefix(after, "wei") || has_prefix(after, "bia") ||
		has_prefix(after, "dst") || has_prefix(after, "attr-"));
}

static bool continues_held(const struct state *state, const struct log_line *line)
{
	size_t width = line->end - line->text;
	if (line->number != state->last_held_line + 1 || line->rank != state->held.rank ||
	    width > state->held_width + 1)
		return false;
	if (!line->text[strspn(line->text, DIGITS ".e-")])
		return true;
	struct fields fields;
	bool is_in_time = split_fields(state->held_text, &fields) && fields.count == COLUMN_COUNT &&
			  !state->held.is_partition;
	return !is_in_time && (strchr(line->text, ',') || width + 1 >= state->held_width);
}

static enum log_verdict read_continuation(struct log *log, struct state *state,
					  const struct log_line *line)
{
	if (!state->held.text)
		return LOG_NOT_MINE;
	size_t length = strlen(state->held_text);
	size_t width = line->end - line->text;
	if (!continues_held(state, line) || length + width + 2 > sizeof state->held_text) {
		release_held(log, state);
		return LOG_NOT_MINE;
	}
	bool adds_blank = lacks_blank(state->held_text, length, line->text);
	state->held_text[length] = ' ';
	memcpy(state->held_text + length + adds_blank, line->text, width + 1);
	state->wrap_width = state->held_width + adds_blank;
	state->held.may_be_cut = line->may_be_cut;
	return add_or_hold(log, state, state->held, line);
}

static void read_information(struct log *log, struct state *state, const char *text)
{
	if (skip_prefix(&text, "template:") || skip_prefix(&text, "prim_template:"))
		read_template(log, state, text);
	else if (skip_prefix(&text, "oneDNN ") || has_prefix(text, "DNNL v") ||
		 has_prefix(text, "Intel"))
		log_note(log, "oneDNN", span_of(text));
	else if (skip_prefix(&text, "cpu,runtime:"))
		log_note(log, "oneDNN runtime", span_of(text));
	else if (skip_prefix(&text, "cpu,isa:"))
		log_note(log, "oneDNN ISA", span_of(text));
}

static const char *next_field(const char *text)
{
	text = strchrnul(text, ',');
	return *text ? text + 1 : text;
}

static enum log_verdict read_line(struct log *log, void *own_state, struct log_line *line)
{
	struct state *state = own_state;
	if (!line->marker)
		return read_continuation(log, state, line);
	release_held(log, state);
	struct execution execution = {.line_number = line->number,
				      .repeats = line->repeats,
				      .rank = line->rank,
				      .may_be_cut = line->may_be_cut};
	const char *text = next_field(line->marker);
	if (*text == 'v' && isdigit((uint8_t)text[1]))
		text = next_field(text);
	if (isdigit((uint8_t)*text))
		execution.start_ms = strtod(text, NULL);
	while (isdigit((uint8_t)*text))
		text = next_field(text);
	execution.is_partition = skip_prefix(&text, "graph,");
	if (!skip_prefix(&text, "primitive,"))
		skip_prefix(&text, "ukernel,");
	if (!execution.is_partition && skip_prefix(&text, "info,"))
		read_information(log, state, text);
	/* exec:check is a message, and exec:external a kernel inside a primitive. */
	else if (skip_prefix(&text, "exec,"))
		execution.text = text;
	return execution.text ? add_or_hold(log, state, execution, line) : LOG_UNDERSTOOD;
}

static void finish(struct log *log, void *own_state)
{
	struct state *state = own_state;
	release_held(log, state);
	hash_table_free(&state->cache, free);
}

const struct log_format onednn_log_format = {
	.markers = {"dnn_verbose,", "dnnl_verbose,"},
	.state_size = sizeof(struct state),
	.read = read_line,
	.reads_unmarked_lines = true,
	.finish = finish,
};
