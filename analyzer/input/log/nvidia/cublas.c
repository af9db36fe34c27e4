/* CUBLAS_LOGINFO_DBG: a block for each call. A line names the function, one follows for each
 * argument, and one near the end has the process and the handle's state. Scalars are addresses. */
#include "common/base/allocate.h"
#include "common/base/prefix.h"
#include "input/log/nvidia/arguments.h"
#include "input/log/parse/writers.h"

#include <stdlib.h>

#define OPENING "I! cuBLAS (v"
#define DETAIL "i!"

/* The library writes a block at once, so only ranks interleave. */
struct block {
	struct call_draft draft;
	uint64_t first_line; /* 0 if no block is open */
	unsigned position;
	uint32_t pid;
	bool may_be_cut;	    /* it ends in a number, which may be truncated */
	struct named_call *unknown; /* in place of the draft, if the catalog lacks the function */
};

static void close_block(struct log *log, struct block *block)
{
	if (!block->first_line)
		return;
	struct log_record record = {
		.draft = block->unknown ? finish_unknown_function(block->unknown) : &block->draft,
		.totals = ONE_CALL,
		.pid = block->pid};
	record.totals.may_be_cut = block->may_be_cut;
	if (!block->unknown && !has_all_it_needs(&block->draft))
		log_reject(log, block->first_line);
	else
		log_add(log, &record);
	free(block->unknown);
	block->unknown = NULL;
	block->first_line = 0;
}

static struct span span_after(const char *text, const char *label, const char *enders)
{
	const char *start = strstr(text, label);
	start = start ? start + strlen(label) : "";
	return (struct span){start, strcspn(start, enders)};
}

static enum log_verdict open_block(struct log *log, struct block *block,
				   const struct log_line *line)
{
	close_block(log, block);
	log_note(log, "cuBLAS", span_after(line->marker, OPENING, ")"));
	struct span name = span_after(line->marker, "cublasStatus_t ", "(");
	if (name.start[name.length] != '(')
		return LOG_NOT_UNDERSTOOD;
	if (!draft_start(&block->draft, catalog_find(name.start, name.length))) {
		struct named_call call;
		if (!start_unknown_function(&call, log, name, "cublas"))
			return LOG_NOT_UNDERSTOOD;
		block->unknown = memcpy(allocate(sizeof call), &call, sizeof call);
	}
	block->first_line = line->number;
	block->position = 0;
	block->pid = 0;
	block->may_be_cut = false;
	return LOG_UNDERSTOOD;
}

static void read_pointer(struct call_draft *draft, const struct field *field, const char *text)
{
	struct span digits = span_after(text, "HEX:0x", ")");
	if ((field->type == FIELD_ADDRESS || field->type == FIELD_HANDLE) &&
	    digits.start[digits.length] == ')')
		draft_parse(draft, field, span_is(digits, "(nil") ? span_of("0") : digits);
}

/* An enumerator is NAME(number). A value that cannot be read stays unknown. */
static void read_argument(struct block *block, const char *text)
{
	struct call_draft *draft = &block->draft;
	struct span value = span_after(text, "; val=", "");
	struct span number = span_after(value.start, "(", ")");
	struct span name = {text, strcspn(text, ":")};
	if (block->unknown) {
		add_unknown_argument(block->unknown, name,
				     (struct span){value.start, strcspn(value.start, "(")});
		/* With no signature to go by, any argument may be missing. */
		block->may_be_cut = true;
		return;
	}
	const struct field *field = logged_argument(draft, name, block->position++);
	if (!field)
		return;
	if (strstr(value.start, "POINTER (IN HEX:"))
		read_pointer(draft, field, value.start);
	else if (number.start[number.length] == ')')
		draft_parse(draft, field, number);
	else
		block->may_be_cut = draft_parse(draft, field, value);
}

/* A mode may be several flags. */
static void read_math_mode(struct call_draft *draft, const char *text)
{
	const struct field *field = draft_field(draft, "math_mode");
	int64_t mode = 0;
	for (; field && *text && *text != ';'; text += strspn(text, " |")) {
		struct span flag = {text, strcspn(text, " |;")};
		if (!draft_parse(draft, field, flag)) {
			draft_set(draft, field, (struct value){.kind = VALUE_UNKNOWN});
			return;
		}
		mode |= field_value(draft->function->routine, field, draft->inputs).integer;
		draft_set(draft, field, integer_value(mode));
		text += flag.length;
	}
}

static void read_state(struct block *block, const char *text)
{
	int64_t pid;
	if (span_to_integer(span_after(text, "Process=", ";"), &pid))
		block->pid = (uint32_t)pid;
	if (block->unknown)
		return;
	const struct field *stream = draft_field(&block->draft, "stream");
	if (stream && strstr(text, "StreamId="))
		read_pointer(&block->draft, stream, strstr(text, "StreamId="));
	read_math_mode(&block->draft, span_after(text, "MathMode=", "").start);
}

static enum log_verdict read_line(struct log *log, void *blocks, struct log_line *line)
{
	struct block *block = writer_of(log, blocks, line->rank, 0, sizeof *block);
	if (*line->marker == *OPENING)
		return open_block(log, block, line);
	if (!block->first_line)
		return LOG_NOT_MINE;
	const char *text = line->marker + strlen(DETAIL);
	text += strspn(text, " ");
	block->may_be_cut = false;
	if (has_prefix(text, "Process=")) {
		if (!line->may_be_cut)
			read_state(block, text);
		close_block(log, block);
	} else if (strstr(text, ": type=")) {
		read_argument(block, text);
	}
	return LOG_UNDERSTOOD;
}

static void finish(struct log *log, void *state)
{
	struct writers *blocks = state;
	for (size_t i = 0; i < blocks->count; i++)
		close_block(log, blocks->states[i]);
	writers_free(blocks);
}

const struct log_format cublas_log_format = {
	.markers = {OPENING, DETAIL " ", DETAIL "Process="},
	.state_size = sizeof(struct writers),
	.read = read_line,
	.finish = finish,
};
