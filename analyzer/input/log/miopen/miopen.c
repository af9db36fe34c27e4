/* MIOpen's log: sorts its lines by thread, gathers blocks, and pairs each with its command. */
#include "common/base/allocate.h"
#include "common/base/memstream.h"
#include "common/base/prefix.h"
#include "input/log/miopen/block.h"
#include "input/log/miopen/command.h"
#include "input/log/miopen/prefix.h"
#include "input/log/parse/command_text.h"
#include "input/log/parse/scan.h"
#include "input/log/parse/writers.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define PROGRAM "MIOpenDriver"
#define COMMAND_OPENING "Command ["

enum block_state {
	BETWEEN_BLOCKS,
	IN_CALL,
	IN_SKIPPED_BLOCK, /* one of MIOpen's own functions, or one that is already rejected */
};

/* One thread's state. Without MIOPEN_ENABLE_LOGGING_MPMT lines have no thread id, so all the
 * threads of a rank share one. */
struct thread {
	uint32_t tid;
	struct miopen_memory memory;
	enum block_state state;
	struct miopen_block block;
	uint64_t first_line;
	bool has_prefixed_parameters;
	bool interrupted_another;
	/* The last block's call waits for the thread's next line, which may be its command. */
	bool is_waiting;
	struct call_draft call;
	uint64_t shape_key; /* if the driver has a command for it */
	const char *left_out;
	struct miopen_command *typed; /* a typed command that awaits the next; or NULL */
	bool is_echoed;
	bool is_at_prompt;
};

/* A batch norm's command that waits for a later line to show whether the log swaps -s and -r. */
struct held_command {
	const struct thread *thread;
	uint64_t calls;
	struct miopen_command_line line;
	char text[];
};

struct state {
	struct writers threads;
	struct hash_table facts;
	enum miopen_letters letters;
	struct hash_table held;
	struct held_command **held_in_order;
	size_t held_count;
};

static struct thread *thread_of(struct log *log, struct state *state, int32_t rank, uint32_t tid)
{
	struct thread *thread = writer_of(log, &state->threads, rank, tid, sizeof *thread);
	thread->tid = tid;
	thread->memory.facts = &state->facts;
	thread->memory.rank = rank;
	return thread;
}

/* Caches the search by name, since each call needs the answer several times. */
static const struct miopen_function *function_of(const struct call_draft *call)
{
	static struct hash_table answers;

	const struct routine *routine = call->function->routine;
	struct answer {
		bool is_known;
		const struct miopen_function *function;
	} *answer = hash_table_obtain(&answers, hash_word(0, (uintptr_t)routine), sizeof *answer);
	if (!answer->is_known)
		*answer = (struct answer){true, miopen_function_named(routine->name)};
	return answer->function;
}

static void add_call(struct log *log, const struct thread *thread, struct log_record record,
		     uint64_t shape_key)
{
	const struct miopen_function *function = function_of(record.draft);
	record.tid = thread->tid;
	if (function) {
		record.form = record.vendor_command ? LOG_BENCH_FORM : LOG_TRACE_FORM;
		record.twin_key = hash_word(shape_key, function->form);
	}
	log_add_for_rank(log, thread->memory.rank, &record);
}

static struct log_record record_of(const struct miopen_command *command)
{
	return (struct log_record){.draft = &command->draft,
				   .totals = command->totals,
				   .vendor_command = command->text};
}

static void add_waiting_call(struct log *log, struct thread *thread)
{
	if (!thread->is_waiting)
		return;
	struct log_record record = {.draft = &thread->call, .totals = ONE_CALL};
	record.totals.left_out = thread->left_out;
	add_call(log, thread, record, thread->shape_key);
	thread->is_waiting = false;
}

/* Adds the waiting command. If it was typed at a prompt or echoed by the driver, and the log goes
 * on to show its calls, those are counted instead. */
static void add_typed(struct log *log, struct thread *thread, const struct miopen_command *next)
{
	struct miopen_command *typed = thread->typed;
	if (!typed)
		return;
	if (next && (thread->is_echoed || thread->is_at_prompt) && next->word == typed->word &&
	    miopen_get(&next->draft, "n") == miopen_get(&typed->draft, "n") &&
	    miopen_get(&next->draft, "c") == miopen_get(&typed->draft, "c"))
		typed->totals.calls = 0;
	struct log_record record = record_of(typed);
	log_add_for_rank(log, thread->memory.rank, &record);
	free(typed);
	thread->typed = NULL;
}

static void fill_unknown_inputs(struct call_draft *call, const struct call_draft *source)
{
	const struct routine *routine = call->function->routine;
	FOR_EACH_FIELD(field, routine)
		if (field_is_in_shape(routine, field) &&
		    field_value(routine, field, call->inputs).kind == VALUE_UNKNOWN)
			draft_set(call, field,
				  routine_input(source->function->routine, source->inputs,
						field->name));
}

static bool is_twin(const struct thread *thread, const struct miopen_command *command)
{
	if (!thread->is_waiting)
		return false;
	if (function_of(&thread->call))
		return command->function ? thread->shape_key == command->shape_key
					 : !command->is_recurrent;
	return !command->function || (command->function->operation == &miopen_batch_norm &&
				      strstr(thread->call.function->routine->name, "BatchNorm"));
}

/* For a type that the driver lacks, MIOpen logs the word for floats. */
static bool has_wrong_type(const struct call_draft *block, const struct call_draft *command)
{
	struct value given = routine_input(block->function->routine, block->inputs, "datatype");
	struct value logged =
		routine_input(command->function->routine, command->inputs, "datatype");
	return given.kind == VALUE_TEXT && logged.kind == VALUE_TEXT &&
	       strcmp(logged.text, "miopenFloat") == 0 && given.integer != logged.integer;
}

/* Adds one call from a block and its command. The block supplies the function's name and values,
 * and the command fills in what the block lacks. */
static void add_twins(struct log *log, struct thread *thread, const struct miopen_command *command)
{
	struct log_record record = record_of(command);
	struct call_draft *call = &thread->call;
	if (function_of(call) && has_wrong_type(call, &command->draft)) {
		add_waiting_call(log, thread);
		return;
	}
	char *padded = NULL;
	if (function_of(call)) {
		fill_unknown_inputs(call, &command->draft);
		if (miopen_is_transposed(call)) {
			struct memstream text;
			fputs(command->text, memstream_open(&text));
			print_miopen_output_padding(
				text.stream,
				&(struct bench_command){.routine = call->function->routine,
							.inputs = call->inputs});
			record.vendor_command = padded = memstream_close(&text);
		}
	}
	if (command->scale_datatype)
		draft_set(call, draft_field(call, "scale_datatype"),
			  text_value(command->scale_datatype));
	/* Prefer the command's draft in two cases. A recurrent network's block says little, and a
	 * function that the catalog marks as having no bench line, such as miopenSetTensor, would
	 * hide the command. */
	const struct catalog_function *entry = call->function->routine->catalog;
	bool has_no_line = !function_of(call) && entry && (entry->flags & CATALOG_NO_BENCH);
	record.draft = command->is_recurrent || has_no_line ? record.draft : call;
	add_call(log, thread, record, command->shape_key);
	thread->is_waiting = false;
	free(padded);
}

/* The block shows which statistics the call has, and so whether the command's lone -s or -r is
 * swapped. */
static enum miopen_letters letters_by_block(const struct thread *thread, const char *words)
{
	const struct call_draft *call = &thread->call;
	struct value running =
		routine_input(call->function->routine, call->inputs, "running_stats");
	if (running.kind == VALUE_UNKNOWN)
		return MIOPEN_LETTERS_UNKNOWN;
	return (running.integer != 0) == (strstr(words, " -r ") != NULL) ? MIOPEN_LETTERS_RIGHT
									 : MIOPEN_LETTERS_SWAPPED;
}

static void hold_command(struct state *state, const struct thread *thread,
			 const struct miopen_command_line *line)
{
	size_t size = strlen(line->tag.start) + 1;
	uint64_t key =
		hash_bytes(hash_word(line->repeats, (uintptr_t)thread), line->tag.start, size);
	struct held_command *held =
		hash_table_obtain(&state->held, key, sizeof(struct held_command) + size);
	if (held->calls++ > 0)
		return;
	held->thread = thread;
	held->line = *line;
	held->line.tag.start = memcpy(held->text, line->tag.start, size);
	held->line.words = held->text + (line->words - line->tag.start);
	APPEND(state->held_in_order, state->held_count, held);
}

static void add_held_commands(struct log *log, struct state *state)
{
	for (size_t i = 0; i < state->held_count; i++) {
		struct held_command *held = state->held_in_order[i];
		struct miopen_command command;
		held->line.letters = state->letters;
		miopen_read_command(log, &held->line, &command);
		for (uint64_t call = 0; call < held->calls; call++)
			add_call(log, held->thread, record_of(&command), command.shape_key);
	}
	hash_table_free(&state->held, free);
	free(state->held_in_order);
	state->held_in_order = NULL;
	state->held_count = 0;
}

static enum log_verdict read_logged_command(struct log *log, struct state *state,
					    struct thread *thread, struct miopen_command_line line)
{
	struct miopen_command command;
	line.letters = state->letters;
	if (!line.words || !miopen_read_command(log, &line, &command))
		return LOG_NOT_UNDERSTOOD;
	add_typed(log, thread, &command);
	bool has_twin = is_twin(thread, &command);
	if (command.needs_letters && has_twin) {
		line.letters = letters_by_block(thread, line.words);
		miopen_read_command(log, &line, &command);
	}
	state->letters = command.shows_letters ? command.shows_letters : line.letters;
	if (state->letters && state->held_count > 0)
		add_held_commands(log, state);
	if (has_twin) {
		add_twins(log, thread, &command);
		return LOG_UNDERSTOOD;
	}
	add_waiting_call(log, thread);
	if (command.needs_letters && !line.may_be_cut)
		hold_command(state, thread, &line);
	else
		add_call(log, thread, record_of(&command), command.shape_key);
	return LOG_UNDERSTOOD;
}

static void reject_open_block(struct log *log, struct thread *thread)
{
	if (thread->state == IN_CALL) {
		log_reject(log, thread->first_line);
		thread->state = IN_SKIPPED_BLOCK;
	}
}

/* MIOpen makes this call itself, between a block and the command for a batch norm, fused or not. */
static bool is_made_for_command(const struct thread *thread, const char *prototype)
{
	const char *name = thread->is_waiting ? thread->call.function->routine->name : "";
	return (strstr(name, "BatchNorm") || strstr(name, "FusionPlan")) &&
	       strstr(prototype, " miopenGetTensorDescriptorSize(");
}

/* The API's functions are those in no namespace. */
static void open_block(struct log *log, struct thread *thread, const char *prototype, uint64_t line)
{
	if (thread->state == BETWEEN_BLOCKS && is_made_for_command(thread, prototype)) {
		thread->state = IN_SKIPPED_BLOCK;
		return;
	}
	add_waiting_call(log, thread);
	thread->interrupted_another = thread->state != BETWEEN_BLOCKS;
	reject_open_block(log, thread);
	const char *end = strchrnul(prototype, '(');
	const char *name = end;
	while (name > prototype && is_in_name(name[-1]))
		name--;
	struct miopen_block *block = &thread->block;
	bool is_public = name > prototype && name[-1] != ':' && has_prefix(name, "miopen") &&
			 (size_t)(end - name) < sizeof block->function;
	if (is_public)
		*(char *)mempcpy(block->function, name, end - name) = '\0';
	block->length = block->count = 0;
	thread->state = is_public ? IN_CALL : IN_SKIPPED_BLOCK;
	thread->first_line = line;
	thread->has_prefixed_parameters = false;
}

/* Handles a line of a block whose first line is missing. If the previous block interrupted another,
 * two threads wrote at once. That block may have taken lines that were not its own, so it is
 * rejected. */
static enum log_verdict read_stray_line(struct log *log, struct thread *thread, bool is_last)
{
	if (thread->is_waiting && thread->interrupted_another) {
		log_reject(log, thread->first_line);
		thread->is_waiting = false;
	}
	thread->state = is_last ? BETWEEN_BLOCKS : IN_SKIPPED_BLOCK;
	return thread->interrupted_another ? LOG_UNDERSTOOD : LOG_NOT_UNDERSTOOD;
}

static void close_block(struct log *log, struct thread *thread, bool is_prefixed)
{
	if (thread->state == IN_CALL) {
		thread->block.is_unprefixed = !is_prefixed;
		thread->is_waiting =
			miopen_read_block(log, &thread->block, &thread->memory, &thread->call);
		thread->left_out = thread->is_waiting
					   ? miopen_block_left_out(&thread->block, &thread->call)
					   : NULL;
		if (!thread->is_waiting)
			log_reject(log, thread->first_line);
		else if (function_of(&thread->call))
			thread->shape_key =
				miopen_shape_key(function_of(&thread->call), &thread->call);
		else if (!miopen_computes(thread->block.function))
			add_waiting_call(log, thread);
	}
	thread->state = BETWEEN_BLOCKS;
}

static enum log_verdict read_block_line(struct log *log, struct thread *thread, const char *text,
					bool is_prefixed)
{
	text += count_blanks(text);
	struct span name = {text, 0};
	while (is_in_name(text[name.length]) || text[name.length] == '.')
		name.length++;
	bool is_last = strcmp(text, "}") == 0;
	if (!is_last && (name.length == 0 || !has_prefix(text + name.length, " =")))
		return LOG_NOT_MINE;
	if (thread->state == BETWEEN_BLOCKS)
		return read_stray_line(log, thread, is_last);
	thread->has_prefixed_parameters |= is_prefixed;
	if (is_last) {
		close_block(log, thread, is_prefixed);
	} else if (thread->state == IN_CALL) {
		const char *value = text + name.length + strlen(" =");
		if (!miopen_block_add(&thread->block, name, value + count_spaces(value)))
			reject_open_block(log, thread);
	}
	return LOG_UNDERSTOOD;
}

/* What follows the program's name, or NULL. */
static char *after_program(char *name)
{
	char *rest = name + strlen(PROGRAM);
	rest += has_prefix(rest, ".exe") ? strlen(".exe") : 0;
	return *rest == ' ' || !*rest ? rest : NULL;
}

/* As in `Info2 [GetWorkSpaceSize] text`. */
static bool is_message(const char *text)
{
	return isupper((uint8_t)*text) && has_prefix(after_name(text), " [");
}

static enum log_verdict read_prefixed(struct log *log, struct state *state, struct log_line *line,
				      struct miopen_prefix prefix)
{
	char *text = prefix.rest;
	if (!text)
		return LOG_NOT_UNDERSTOOD;
	struct thread *thread = thread_of(log, state, line->rank, prefix.tid);
	if (has_prefix(text, COMMAND_OPENING)) {
		char *tag = text + strlen(COMMAND_OPENING);
		char *program = strstr(tag, PROGRAM);
		struct miopen_command_line command = {.words = program ? after_program(program)
								       : NULL,
						      .tag = {tag, strcspn(tag, "]")},
						      .may_be_cut = line->may_be_cut,
						      .repeats = line->repeats};
		return read_logged_command(log, state, thread, command);
	}
	if (is_message(text))
		return LOG_UNDERSTOOD;
	enum log_verdict verdict = read_block_line(log, thread, text, true);
	if (verdict != LOG_NOT_MINE)
		return verdict;
	if (line->end[-1] == '{') {
		open_block(log, thread, text, line->number);
		return LOG_UNDERSTOOD;
	}
	bool is_cut = has_prefix(text, "miopenStatus_t") ||
		      (line->may_be_cut && thread->state != IN_CALL);
	return is_cut ? LOG_NOT_UNDERSTOOD : LOG_UNDERSTOOD;
}

static bool follows_prompt(const char *start, const char *path)
{
	struct span before = {start, path - start};
	return memchr(start, '#', before.length) || memmem(start, before.length, "$ ", 2);
}

static enum log_verdict read_bare_command(struct log *log, struct state *state,
					  struct log_line *line)
{
	const char *path = line->marker;
	while (path > line->text && path[-1] != ' ')
		path--;
	char *words = after_program(line->marker);
	struct miopen_command_line given = {.words = words,
					    .tag = miopen_tag_before(line->text, path),
					    .may_be_cut = line->may_be_cut,
					    .repeats = line->repeats};
	struct thread *thread = thread_of(log, state, line->rank, 0);
	if (given.tag.length > 0)
		return read_logged_command(log, state, thread, given);
	if (!words || asks_for_help(words) ||
	    !(line->may_be_cut || strstr(words, " -") || strstr(words, "# calls=")))
		return LOG_NOT_MINE;
	struct miopen_command command;
	if (!miopen_read_command(log, &given, &command))
		return LOG_NOT_UNDERSTOOD;
	bool is_ours = strchr(words, '#');
	bool is_echo = !is_ours && line->marker == line->text + strspn(line->text, " ");
	if (is_echo && thread->typed && !thread->is_echoed && thread->typed->text == command.text) {
		thread->is_echoed = true;
		return LOG_UNDERSTOOD;
	}
	add_typed(log, thread, NULL);
	thread->typed = memcpy(allocate(sizeof command), &command, sizeof command);
	thread->is_echoed = is_echo;
	thread->is_at_prompt = follows_prompt(line->text, line->marker);
	if (is_ours)
		add_typed(log, thread, NULL);
	return LOG_UNDERSTOOD;
}

/* In 1.x only a block's first line has the prefix. */
static enum log_verdict read_unmarked(struct log *log, struct state *state, struct log_line *line)
{
	struct thread *thread = find_writer(&state->threads, line->rank, 0);
	if (!thread || thread->state == BETWEEN_BLOCKS || thread->has_prefixed_parameters)
		return LOG_NOT_MINE;
	return read_block_line(log, thread, line->text, false);
}

/* A # starts a comment, except before a digit (Docker's build log) or in a run (a progress bar). */
static bool is_commented_out(const char *text)
{
	text += count_blanks(text);
	return text[0] == '#' && text[1] != '#' && !isdigit((uint8_t)text[1]);
}

static enum log_verdict read_line(struct log *log, void *state, struct log_line *line)
{
	struct miopen_prefix prefix;
	if (is_commented_out(line->text))
		return LOG_NOT_MINE;
	if (miopen_find_prefix(line->text, &prefix))
		return read_prefixed(log, state, line, prefix);
	if (!line->marker)
		return read_unmarked(log, state, line);
	return has_prefix(line->marker, PROGRAM) ? read_bare_command(log, state, line)
						 : LOG_NOT_MINE;
}

static void finish(struct log *log, void *context)
{
	struct state *state = context;
	add_held_commands(log, state);
	for (size_t i = 0; i < state->threads.count; i++) {
		struct thread *thread = state->threads.states[i];
		add_typed(log, thread, NULL);
		add_waiting_call(log, thread);
		reject_open_block(log, thread);
		free(thread->block.text);
	}
	writers_free(&state->threads);
	hash_table_free(&state->facts, free);
}

const struct log_format miopen_log_format = {
	.markers = {"MIOpen(", PROGRAM, "MIOpen: ", "MIOpen  ", "MIOpen (2"},
	.state_size = sizeof(struct state),
	.read = read_line,
	.reads_unmarked_lines = true,
	.finish = finish,
};
