/* MIOpen's log: sorts its lines by thread, gathers blocks, and pairs each with its command. */
#include "common/prefix.h"
#include "input/dialect/miopen_block.h"
#include "input/dialect/miopen_command.h"
#include "input/dialect/writers.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define PROGRAM "MIOpenDriver"
#define COMMAND_OPENING "Command ["
#define DIGITS "0123456789"

enum block_state {
	BETWEEN_BLOCKS,
	IN_CALL,
	IN_SKIPPED_BLOCK, /* one of MIOpen's own functions, or one that is already rejected */
};

/* Without MIOPEN_ENABLE_LOGGING_MPMT, all the threads of a rank are this one. */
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
};

struct state {
	struct writers threads;
	struct hash_table facts;
};

static struct thread *thread_of(struct log *log, struct state *state, int32_t rank, uint32_t tid)
{
	struct thread *thread = writer_of(log, &state->threads, rank, tid, sizeof *thread);
	thread->tid = tid;
	thread->memory.facts = &state->facts;
	thread->memory.rank = rank;
	return thread;
}

static const struct miopen_function *function_of(const struct call_draft *call)
{
	return miopen_function_named(call->function->routine->name);
}

static void add_call(struct log *log, const struct thread *thread, const struct call_draft *call,
		     uint64_t shape_key, const char *command)
{
	const struct miopen_function *function = function_of(call);
	struct log_record record = {
		.draft = call, .totals = ONE_CALL, .tid = thread->tid, .vendor_command = command};
	if (function) {
		record.form = command ? LOG_BENCH_FORM : LOG_TRACE_FORM;
		record.twin_key = hash_word(shape_key, function->form);
	}
	log_add_for_rank(log, thread->memory.rank, &record);
}

static void add_waiting_call(struct log *log, struct thread *thread)
{
	if (thread->is_waiting)
		add_call(log, thread, &thread->call, thread->shape_key, NULL);
	thread->is_waiting = false;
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

static enum log_verdict read_logged_command(struct log *log, struct thread *thread,
					    const char *words, struct span tag, bool may_be_cut)
{
	struct miopen_command command;
	if (!words || !miopen_read_command(words, tag, may_be_cut, &command))
		return LOG_NOT_UNDERSTOOD;
	bool is_twin = thread->is_waiting && thread->shape_key == command.shape_key;
	if (is_twin)
		fill_unknown_inputs(&thread->call, &command.draft);
	add_waiting_call(log, thread);
	add_call(log, thread, is_twin ? &thread->call : &command.draft, command.shape_key,
		 command.text);
	return LOG_UNDERSTOOD;
}

static void reject_open_block(struct log *log, struct thread *thread)
{
	if (thread->state == IN_CALL) {
		log_reject(log, thread->first_line);
		thread->state = IN_SKIPPED_BLOCK;
	}
}

/* MIOpen makes this call itself, between a batch norm's block and its command. */
static bool is_made_for_command(const struct thread *thread, const char *prototype)
{
	return thread->is_waiting && function_of(&thread->call)->operation == &miopen_batch_norm &&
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

/* The rest of a block whose start is lost. If the last block broke into that one, the two were
 * written at once, and the last may have taken some of its lines. */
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
		if (!thread->is_waiting)
			log_reject(log, thread->first_line);
		else if (function_of(&thread->call))
			thread->shape_key =
				miopen_shape_key(function_of(&thread->call), &thread->call);
		else
			add_waiting_call(log, thread);
	}
	thread->state = BETWEEN_BLOCKS;
}

static enum log_verdict read_block_line(struct log *log, struct thread *thread, const char *text,
					bool is_prefixed)
{
	text += strspn(text, " \t");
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
		if (!miopen_block_add(&thread->block, name, value + strspn(value, " ")))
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

static uint32_t thread_id_before(const char *start, const char *marker)
{
	if (marker == start || marker[-1] != ' ')
		return 0;
	struct span digits = {marker - 1, 0};
	for (; digits.start > start && isdigit((uint8_t)digits.start[-1]); digits.start--)
		digits.length++;
	int64_t tid;
	bool is_word = digits.start == start || strchr(" \t]", digits.start[-1]);
	return is_word && span_to_integer(digits, &tid) && tid <= UINT32_MAX ? (uint32_t)tid : 0;
}

/* As in `Info2 [GetWorkSpaceSize] text`. */
static bool is_message(const char *text)
{
	return isupper((uint8_t)*text) && has_prefix(after_name(text), " [");
}

/* [TID ]MIOpen(BACKEND)[ELAPSED]: TEXT */
static enum log_verdict read_prefixed(struct log *log, struct state *state, struct log_line *line)
{
	char *text = strchr(line->marker, ')') + 1;
	text += strspn(text, DIGITS " .");
	if (*text != ':')
		return *text ? LOG_NOT_MINE : LOG_NOT_UNDERSTOOD;
	text += 1 + strspn(text + 1, " \t");
	struct thread *thread =
		thread_of(log, state, line->rank, thread_id_before(line->text, line->marker));

	if (has_prefix(text, COMMAND_OPENING)) {
		char *tag = text + strlen(COMMAND_OPENING);
		char *program = strstr(tag, PROGRAM);
		return read_logged_command(log, thread, program ? after_program(program) : NULL,
					   (struct span){tag, strcspn(tag, "]")}, line->may_be_cut);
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

/* In 1.x a command follows its function's name and a colon. */
static struct span tag_before(const char *start, const char *path)
{
	if (path - start < 2 || !has_prefix(path - 2, ": "))
		return span_of("");
	struct span tag = {path - 2, 0};
	for (; tag.start > start && is_in_name(tag.start[-1]); tag.start--)
		tag.length++;
	return has_prefix(tag.start, "miopen") ? tag : span_of("");
}

/* A command at a prompt is not a record: the calls that it made follow it. */
static bool is_comment_or_prompt(const char *start, const char *path)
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
	struct span tag = tag_before(line->text, path);
	if (tag.length > 0)
		return read_logged_command(log, thread_of(log, state, line->rank, 0), words, tag,
					   line->may_be_cut);
	if (!words || is_comment_or_prompt(line->text, line->marker) ||
	    !(line->may_be_cut || strstr(words, " -") || strstr(words, "# calls=")))
		return LOG_NOT_MINE;
	struct miopen_command command;
	if (!miopen_read_command(words, tag, line->may_be_cut, &command))
		return LOG_NOT_UNDERSTOOD;
	log_add(log, &(struct log_record){.draft = &command.draft,
					  .totals = command.totals,
					  .vendor_command = command.text});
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

/* A hash before a digit starts a line of Docker's build log, and a run of them a progress bar. */
static bool is_commented_out(const char *text)
{
	text += strspn(text, " \t");
	return text[0] == '#' && text[1] != '#' && !isdigit((uint8_t)text[1]);
}

static enum log_verdict read_line(struct log *log, void *state, struct log_line *line)
{
	if (!line->marker)
		return read_unmarked(log, state, line);
	if (is_commented_out(line->text))
		return LOG_NOT_MINE;
	return has_prefix(line->marker, PROGRAM) ? read_bare_command(log, state, line)
						 : read_prefixed(log, state, line);
}

static void finish(struct log *log, void *context)
{
	struct state *state = context;
	for (size_t i = 0; i < state->threads.count; i++) {
		struct thread *thread = state->threads.states[i];
		add_waiting_call(log, thread);
		reject_open_block(log, thread);
		free(thread->block.text);
	}
	writers_free(&state->threads);
	hash_table_free(&state->facts, free);
}

const struct log_dialect miopen_dialect = {
	.markers = {"MIOpen(HIP)", "MIOpen(OpenCL)", PROGRAM},
	.state_size = sizeof(struct state),
	.read = read_line,
	.reads_unmarked_lines = true,
	.finish = finish,
};
