/* The trace and bench layers of ROCFFT_LAYER. The trace has each execution of a plan. The bench
 * layer has a line only when a plan is made. */
#include "common/base/allocate.h"
#include "common/base/intern.h"
#include "common/base/prefix.h"
#include "input/log/amd/client_line.h"
#include "input/log/amd/rocfft_command.h"
#include "input/log/parse/named_call.h"
#include "input/log/parse/writers.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define OLD_CLIENT "rocfft-rider"
#define MOST_OBJECTS 250000 /* as diagtrace-logs(7) states */
#define FUNCTION_PREFIX "rocfft_"
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

/* What is at an address in the log: a plan's rocfft_execution or a description's rocfft_plan, both
 * interned. NULL once it is destroyed. */
struct object {
	const void *value;
};

struct objects {
	struct hash_table by_address;
	size_t alive;
};

/* A rank's state. Its newest plan waits here, since the plan's bench line may come next. */
struct rank {
	int32_t number;
	bool has_traced_plans;
	bool has_new_plan;
	uint64_t key;
	uint64_t line;
	bool may_be_cut;
	struct rocfft_plan plan;
};

struct state {
	struct objects plans;
	struct objects descriptions;
	struct writers ranks;
};

static const void *object_at(const struct objects *objects, uint64_t key)
{
	const struct object *object = hash_table_find(&objects->by_address, key, NULL, NULL);
	return object ? object->value : NULL;
}

static void drop_freed(struct objects *objects)
{
	struct hash_table kept = {0};
	for (size_t i = 0; i < objects->by_address.capacity; i++) {
		const struct hash_entry *entry = &objects->by_address.entries[i];
		if (entry->item && ((struct object *)entry->item)->value)
			hash_table_add(&kept, entry->hash, entry->item);
		else
			free(entry->item);
	}
	hash_table_free(&objects->by_address, NULL);
	objects->by_address = kept;
}

static void set_object(struct log *log, struct objects *objects, uint64_t key, const void *value)
{
	struct object *object = hash_table_obtain(&objects->by_address, key, sizeof *object);
	objects->alive += (value != NULL) - (object->value != NULL);
	object->value = value;
	if (objects->alive > MOST_OBJECTS)
		log_refuse(log, MOST_OBJECTS, "rocFFT plans or descriptions alive at once");
	if (objects->by_address.count > objects->alive + objects->alive / 4 + 1024)
		drop_freed(objects);
}

/* The trace and bench layers may be in separate files. Their records are twins, so the layer with
 * more calls decides the count. */
static void add_execution(struct log *log, int32_t rank, const struct rocfft_execution *execution,
			  struct bench_totals totals, enum log_form form)
{
	totals = repeated_totals(totals, log->line.repeats);
	totals.left_out = execution->left_out;
	log_add_for_rank(
		log, rank,
		&(struct log_record){.draft = &execution->draft,
				     .totals = totals,
				     .form = form,
				     .twin_key = hash_word(0, (uintptr_t)execution->command),
				     .vendor_command = execution->command});
}

/* Adds the waiting plan with no calls, so that it gets a bench line even if it is never
 * executed. */
static void keep_new_plan(struct log *log, struct state *state, struct rank *rank)
{
	if (!rank->has_new_plan)
		return;
	rank->has_new_plan = false;
	const struct rocfft_execution *execution = rocfft_execution_of(log, rank->plan);
	set_object(log, &state->plans, rank->key, execution);
	if (execution)
		add_execution(log, rank->number, execution,
			      (struct bench_totals){.level = 1, .may_be_cut = rank->may_be_cut},
			      LOG_ONLY_FORM);
	else
		log_reject(log, rank->line);
}

/* What follows a name among the pairs of names and values. A list is in brackets. */
static struct span value_of(const char *pairs, const char *name)
{
	size_t length = strlen(name);
	for (const char *at = pairs; (at = strstr(at, name)); at++) {
		if (at[-1] != ',' || at[length] != ',')
			continue;
		const char *value = at + length + 1;
		return (struct span){value,
				     *value == '[' ? strcspn(value, "]") : strcspn(value, ",")};
	}
	return span_of("");
}

static uint64_t key_of(const struct rank *rank, const char *pairs, const char *name)
{
	int64_t address;
	if (!span_to_address(value_of(pairs, name), &address) || address == 0)
		return 0;
	return hash_word(hash_word(1, (uint32_t)rank->number), address);
}

static bool read_list(struct span list, struct rocfft_numbers *numbers)
{
	*numbers = (struct rocfft_numbers){0};
	if (*list.start != '[' || list.start[list.length] != ']')
		return false;
	for (size_t at = 1; at < list.length;) {
		struct span number = {list.start + at, strcspn(list.start + at, ",]")};
		if (!rocfft_append(numbers, number))
			return false;
		at += number.length + 1;
	}
	return true;
}

static bool read_dimensions(struct span list, struct rocfft_numbers *numbers)
{
	struct rocfft_numbers given;
	if (!read_list(list, &given))
		return false;
	*numbers = (struct rocfft_numbers){.count = given.count};
	for (size_t i = 0; i < given.count; i++)
		numbers->items[i] = given.items[given.count - 1 - i];
	return true;
}

static bool read_count(struct span word, int64_t *count)
{
	return span_to_integer(word, count) && *count >= 0;
}

#define READ_SIDE(pairs, prefix, side) \
	(rocfft_read_choice(value_of(pairs, prefix "_array_type"), rocfft_arrays, \
			    &(side).array) && \
	 read_list(value_of(pairs, prefix "_offsets"), &(side).offsets) && \
	 read_dimensions(value_of(pairs, prefix "_strides"), &(side).strides) && \
	 read_count(value_of(pairs, prefix "_distance"), &(side).distance))

/* A description is a plan without its sizes. The log may have begun after it was made. */
static struct rocfft_plan description_at(const struct state *state, uint64_t key)
{
	const struct rocfft_plan *known = object_at(&state->descriptions, key);
	struct rocfft_plan plan = known ? *known : ROCFFT_DEFAULT_PLAN;
	plan.left_out = known || !key ? plan.left_out : "layout";
	return plan;
}

static bool change_description(struct rocfft_plan *plan, const char *change, const char *pairs)
{
	if (has_prefix(change, "create,")) {
		*plan = ROCFFT_DEFAULT_PLAN;
	} else if (has_prefix(change, "set_data_layout,")) {
		bool is_read = READ_SIDE(pairs, "in", plan->sides[0]) &&
			       READ_SIDE(pairs, "out", plan->sides[1]);
		if (!is_read)
			*plan = ROCFFT_DEFAULT_PLAN;
		if (!plan->left_out || strcmp(plan->left_out, "layout") == 0)
			plan->left_out = is_read ? NULL : "layout";
		return is_read;
	} else if (has_prefix(change, "set_scale_factor,")) {
		struct span scale = value_of(pairs, "scale");
		const char *text = intern(scale.start, scale.length);
		if (!is_number(text))
			return false;
		plan->scale = strtod(text, NULL) == 1 ? NULL : text;
	} else {
		/* Fields and a communicator spread a plan over devices. Any other change is unknown
		 * to us. The command can express neither. */
		bool spreads = has_prefix(change, "add_") || has_prefix(change, "set_comm,");
		plan->left_out = spreads ? "fields" : "description";
	}
	return true;
}

static bool read_description(struct log *log, struct state *state, const struct rank *rank,
			     const char *change, const char *pairs)
{
	uint64_t key = key_of(rank, pairs, "description");
	struct rocfft_plan plan = description_at(state, key);
	bool is_destroyed = has_prefix(change, "destroy,");
	bool understood = is_destroyed || change_description(&plan, change, pairs);
	if (key)
		set_object(log, &state->descriptions, key,
			   is_destroyed ? NULL : intern(&plan, sizeof plan));
	return understood;
}

static bool read_new_plan(struct log *log, struct state *state, struct rank *rank,
			  const struct log_line *line, const char *pairs)
{
	struct rocfft_plan *plan = &rank->plan;
	*plan = description_at(state, key_of(rank, pairs, "description"));
	rank->key = key_of(rank, pairs, "plan");
	rank->has_traced_plans = true;
	rank->line = line->number;
	rank->may_be_cut = line->may_be_cut;
	set_object(log, &state->plans, rank->key, NULL);
	rank->has_new_plan = rocfft_read_choice(value_of(pairs, "placement"), rocfft_placements,
						&plan->placement) &&
			     rocfft_read_choice(value_of(pairs, "transform_type"),
						rocfft_transforms, &plan->transform) &&
			     rocfft_read_choice(value_of(pairs, "precision"), rocfft_precisions,
						&plan->precision) &&
			     read_dimensions(value_of(pairs, "lengths"), &plan->lengths) &&
			     plan->lengths.count > 0 &&
			     read_count(value_of(pairs, "number_of_transforms"), &plan->batch) &&
			     value_of(pairs, "description").length > 0;
	return rank->has_new_plan;
}

static bool add_by_name(struct log *log, struct span name)
{
	struct named_call call;
	if (!named_call_start(&call, log, name, "rocfft"))
		return false;
	log_add(log, &(struct log_record){.draft = named_call_finish(&call), .totals = ONE_CALL});
	return true;
}

static bool is_helper(struct span name)
{
	static const char *const parts[] = {"_setup", "_cleanup", "_create", "_destroy", "_free",
					    "_get_",  "_set_",	  "_add_",   "_cache_",	 NULL};

	for (const char *const *part = parts; *part; part++)
		if (memmem(name.start, name.length, *part, strlen(*part)))
			return true;
	return false;
}

static bool read_trace_line(struct log *log, struct state *state, struct rank *rank,
			    const struct log_line *line, struct span name)
{
	const char *pairs = name.start + name.length;
	const char *change = name.start;
	keep_new_plan(log, state, rank);
	if (span_is(name, "rocfft_plan_create"))
		return read_new_plan(log, state, rank, line, pairs);
	if (skip_prefix(&change, "rocfft_plan_description_"))
		return read_description(log, state, rank, change, pairs);
	uint64_t key = key_of(rank, pairs, "plan");
	if (span_is(name, "rocfft_plan_destroy"))
		set_object(log, &state->plans, key, NULL);
	const struct rocfft_execution *execution =
		span_is(name, "rocfft_execute") ? object_at(&state->plans, key) : NULL;
	if (execution)
		add_execution(log, rank->number, execution, ONE_CALL, LOG_TRACE_FORM);
	return execution || is_helper(name) || add_by_name(log, name);
}

static bool is_line_of(const struct rocfft_plan *line, const struct rocfft_plan *traced)
{
	return line->transform == traced->transform && line->precision == traced->precision &&
	       line->placement == traced->placement && line->batch == traced->batch;
}

/* The trace has the true lengths and the scale. The bench line may have what the trace lacks. */
static void complete_plan(struct rocfft_plan *traced, struct rocfft_plan line)
{
	bool lacks_layout = traced->left_out && strcmp(traced->left_out, "layout") == 0;
	bool has_more = line.token && (traced->left_out || !traced->scale);
	traced->options = line.options;
	if (!lacks_layout && !has_more)
		return;
	if (line.transform == ROCFFT_REAL_INVERSE)
		line.lengths.items[line.lengths.count - 1] =
			traced->lengths.items[traced->lengths.count - 1];
	line.scale = line.token ? NULL : traced->scale;
	line.left_out = NULL;
	*traced = line;
}

static enum log_verdict read_bench_line(struct log *log, struct state *state, struct log_line *line)
{
	bool is_old = has_prefix(line->marker, OLD_CLIENT);
	const char *rest = line->marker + strlen(is_old ? OLD_CLIENT : ROCFFT_BENCH);
	skip_prefix(&rest, ".exe");
	if (!has_prefix(rest + strspn(rest, " \t"), "-") || !isblank((uint8_t)*rest) ||
	    asks_for_help(rest))
		return LOG_NOT_MINE;
	struct rocfft_command command;
	struct rank *rank = find_writer(&state->ranks, line->rank, 0);
	if (!rocfft_read_command(line->marker, line->may_be_cut, &command))
		return LOG_NOT_UNDERSTOOD;
	if (rank && rank->has_new_plan && !command.is_ours &&
	    (line->may_be_cut || is_line_of(&command.plan, &rank->plan))) {
		if (!line->may_be_cut)
			complete_plan(&rank->plan, command.plan);
		keep_new_plan(log, state, rank);
		return LOG_UNDERSTOOD;
	}
	const struct rocfft_execution *execution = rocfft_execution_of(log, command.plan);
	if (!execution)
		return LOG_NOT_UNDERSTOOD;
	/* Threads or untagged ranks have come between this line and its plan. */
	if (rank && rank->has_traced_plans && !command.is_ours)
		command.totals.calls = 0;
	/* A command with a path or after a prompt was typed, and its own log may follow. Giving it
	 * a third form makes it the twin of those lines. */
	bool is_typed = line->marker > line->text &&
			(line->marker[-1] == '/' ||
			 memmem(line->text, line->marker - line->text, "$ ", strlen("$ ")));
	add_execution(log, line->rank, execution, command.totals,
		      command.is_ours || command.totals.calls == 0 ? LOG_ONLY_FORM
		      : is_typed				   ? LOG_PROFILE_FORM
								   : LOG_BENCH_FORM);
	return LOG_UNDERSTOOD;
}

static enum log_verdict read_line(struct log *log, void *context, struct log_line *line)
{
	struct state *state = context;
	if (is_commented_out(line))
		return LOG_NOT_MINE;
	if (!has_prefix(line->marker, FUNCTION_PREFIX))
		return read_bench_line(log, state, line);
	struct span name = {line->marker, strspn(line->marker, NAME_LETTERS)};
	const char *pairs = name.start + name.length;
	if (*pairs != ',' || !isalnum((uint8_t)pairs[1]) ||
	    (line->marker > line->text && !strchr(" \t:]", line->marker[-1])))
		return LOG_NOT_MINE;
	struct rank *rank = writer_of(log, &state->ranks, line->rank, 0, sizeof *rank);
	rank->number = line->rank;
	if (span_is(name, "rocfft_setup"))
		log_note(log, "rocFFT", span_of(pairs + 1));
	return read_trace_line(log, state, rank, line, name) ? LOG_UNDERSTOOD : LOG_NOT_UNDERSTOOD;
}

static void finish(struct log *log, void *context)
{
	struct state *state = context;
	for (size_t i = 0; i < state->ranks.count; i++)
		keep_new_plan(log, state, state->ranks.states[i]);
	writers_free(&state->ranks);
	hash_table_free(&state->plans.by_address, free);
	hash_table_free(&state->descriptions.by_address, free);
}

const struct log_format rocfft_log_format = {
	.markers = {ROCFFT_BENCH, OLD_CLIENT, FUNCTION_PREFIX},
	.state_size = sizeof(struct state),
	.read = read_line,
	.finish = finish,
};
