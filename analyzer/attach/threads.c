#include "attach/threads.h"

#include "attach/objects.h"
#include "attach/tracee.h"
#include "base/demangle.h"
#include "common/base/allocate.h"
#include "common/base/intern.h"
#include "common/base/memstream.h"
#include "common/base/prefix.h"
#include "common/base/safe_text.h"
#include "common/catalog/catalog.h"
#include "sampling/process_tree.h"
#include "sampling/python_lines.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MOST_ROWS 10
#define LONGEST_NAME 60

struct survey {
	struct objects objects;
	struct python_process python;
	struct stack stack; /* these two are of the thread that was last read */
	const struct source_line *line;
	struct row {
		const char *text; /* interned */
		size_t threads;
	} * rows;
	size_t row_count;
};

static void read_thread(struct tracee *tracee, void *context)
{
	struct survey *survey = context;
	objects_unwind(&survey->objects, &tracee->registers, &survey->stack);
	survey->line = python_line_of_thread(&survey->python, tracee->tid);
}

static void print_file_name(FILE *out, const char *path)
{
	print_shortened(out, basename(path), LONGEST_NAME);
}

/* A function that the catalog knows gets its plain name. */
static void print_frame(FILE *out, const struct stack_frame *frame)
{
	const char *symbol = frame_symbol(frame);
	struct catalog_spelling spelling;
	if (symbol && frame->kind == OBJECT_C_LIBRARY) {
		print_plain(out, symbol + (has_prefix(symbol, "__libc_") ? strlen("__libc_")
									 : strspn(symbol, "_")));
		return;
	}
	if (symbol)
		print_shortened(out,
				catalog_recognise(symbol, &spelling)
					? catalog_text(spelling.function->name)
					: demangled(intern_text(symbol)),
				LONGEST_NAME);
	fputs(symbol ? " (" : "", out);
	print_file_name(out, frame->object ? object_name(frame->object) : "generated code");
	fputs(symbol ? ")" : "", out);
}

/* The outermost call to a numerical library, or else the call to the C library, or else the top. */
static size_t most_telling_frame(const struct stack *stack)
{
	struct catalog_spelling spelling;
	for (size_t i = stack->count; i-- > 0;) {
		const char *symbol = frame_symbol(&stack->frames[i]);
		if (symbol && catalog_recognise(symbol, &spelling) && !spelling.bare)
			return i;
	}
	size_t chosen = 0;
	for (size_t i = 0; i < stack->count && stack->frames[i].kind == OBJECT_C_LIBRARY; i++) {
		const char *symbol = frame_symbol(&stack->frames[i]);
		/* stdio's inner names would tell less than the read or the write itself. */
		chosen = symbol && !has_prefix(symbol, "_IO_") ? i : chosen;
	}
	return chosen;
}

static void print_caller(FILE *out, const struct stack *stack, size_t callee)
{
	for (size_t i = callee + 1; i < stack->count; i++) {
		const struct stack_frame *frame = &stack->frames[i];
		if (frame->kind == OBJECT_OTHER && frame->object &&
		    (frame->object != stack->frames[callee].object || frame_symbol(frame))) {
			fputs(", from ", out);
			print_frame(out, frame);
			return;
		}
	}
}

static const char *interned_from(struct memstream *text)
{
	char *whole = memstream_close(text);
	const char *interned = intern_text(whole);
	free(whole);
	return interned;
}

static const char *describe(const struct survey *survey, char state)
{
	struct memstream text;
	FILE *out = memstream_open(&text);
	const struct stack *stack = &survey->stack;
	size_t chosen = most_telling_frame(stack);
	fputs(state == 'R'   ? "running"
	      : state == 'D' ? "waiting for a disk or a device"
			     : "waiting",
	      out);
	if (stack->count > 0) {
		fputs(" in ", out);
		print_frame(out, &stack->frames[chosen]);
	}
	if (survey->line) {
		fputs(", from ", out);
		print_file_name(out, survey->line->file->path);
		fprintf(out, ":%" PRIu64 " in ", survey->line->line);
		print_shortened(out, survey->line->function, LONGEST_NAME);
	} else {
		print_caller(out, stack, chosen);
	}
	return interned_from(&text);
}

static void add_row(struct survey *survey, const char *text)
{
	size_t i = 0;
	while (i < survey->row_count && survey->rows[i].text != text)
		i++;
	if (i == survey->row_count)
		APPEND(survey->rows, survey->row_count, ((struct row){text, 0}));
	survey->rows[i].threads++;
}

/* Gives ptrace's error, or 0. */
static int add_thread(struct survey *survey, pid_t tid)
{
	pid_t parent;
	char state = thread_state(survey->objects.pid, tid, &parent);
	struct tracee unstopped = {.tid = tid};
	survey->stack.count = 0;
	survey->line = NULL;
	int error = 0;
	if (must_not_be_stopped(survey->objects.pid, tid, &unstopped.registers) ||
	    is_in_timed_wait(survey->objects.pid, tid, &unstopped.registers))
		read_thread(&unstopped, survey);
	else if (state != 'D')
		error = tracee_visit(tid, read_thread, survey);
	if (state && state != 'Z' && error != ESRCH)
		add_row(survey, describe(survey, state));
	return error == ESRCH || error == EAGAIN ? 0 : error;
}

static const char *text_of_rows(const struct survey *survey)
{
	struct memstream text;
	FILE *out = memstream_open(&text);
	size_t others = 0;
	fputs("When attach arrived\n", out);
	for (size_t i = 0; i < survey->row_count; i++) {
		const struct row *row = &survey->rows[i];
		if (i < MOST_ROWS)
			fprintf(out, "  %3zu %s %s\n", row->threads,
				row->threads == 1 ? "thread was  " : "threads were", row->text);
		else
			others += row->threads;
	}
	if (others)
		fprintf(out, "  %3zu more elsewhere\n", others);
	fputc('\n', out);
	return interned_from(&text);
}

const char *describe_threads(const struct target *target)
{
	struct survey *survey = allocate(sizeof *survey);
	survey->objects.pid = survey->python.pid = target->pid;
	objects_update(&survey->objects);
	python_process_check(&survey->python);
	size_t count;
	pid_t *tids = list_threads(target->pid, &count);
	int refusal = count > 0 ? add_thread(survey, tids[0]) : 0;
	for (size_t i = 1; i < count && !refusal; i++)
		add_thread(survey, tids[i]);
	const char *text = refusal ? NULL : text_of_rows(survey);
	if (refusal && target_is_alive(target))
		explain_refusal(target, refusal);
	else if (refusal)
		refuse(target, "it has ended");
	free(tids);
	free(survey->rows);
	python_process_free(&survey->python);
	objects_free(&survey->objects);
	free(survey);
	return text;
}
