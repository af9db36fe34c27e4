#include "cli/output.h"

#include "base/message.h"
#include "cli/output_file.h"
#include "cli/trace_pattern.h"
#include "input/private_facts.h"
#include "input/trace/file.h"
#include "input/trace/run_files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static struct output_file output;

static bool wants_colour(FILE *out)
{
	const char *refusal = getenv("NO_COLOR");
	return takes_escapes(out) && !(refusal && *refusal);
}

static bool names_file(const struct options *options)
{
	return options->output && strcmp(options->output, "-") != 0;
}

static bool say_cannot_write(const struct options *options)
{
	print_message("cannot write %s: %s", names_file(options) ? options->output : "the results",
		      strerror(errno));
	return false;
}

/* The preload keeps its trace locked for as long as its process is running. */
static bool is_live_trace(const char *path)
{
	struct trace_header header;
	int file = trace_peek(path, &header) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	if (file < 0)
		return false;
	bool is_live = flock(file, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
	close(file);
	if (is_live)
		print_message("%s is the trace of process %" PRIu32
			      ", which is still running; not writing over it",
			      path, header.pid);
	return is_live;
}

/* A trace is never overwritten, except that `reduce` may replace a reduced trace. */
static bool is_protected_trace(const struct options *options)
{
	struct trace_header header;
	bool is_trace = trace_peek(options->output, &header) &&
			!((header.flags & TRACE_REDUCED) && options->command->writes_trace);
	if (is_trace)
		print_message("%s is a trace; not writing over it", options->output);
	return is_trace;
}

bool output_check(const struct options *options)
{
	if (!names_file(options))
		return true;
	return !is_protected_trace(options) &&
	       (output_file_can_be_written(options->output) || say_cannot_write(options));
}

bool output_check_for_run(const struct options *options)
{
	if (!output_check(options))
		return false;
	if (!options->output || !is_path_of_trace(options->output))
		return true;
	print_message("%s is where the trace goes; give -o another name", options->output);
	return false;
}

bool output_open(struct options *options, const struct inputs *inputs)
{
	struct view *view = &options->view;
	output = (struct output_file){stdout, NULL};
	if (names_file(options)) {
		if (inputs_include_file(inputs, options->output)) {
			print_message("%s is an input; not writing over it", options->output);
			return false;
		}
		if (is_live_trace(options->output) || is_protected_trace(options))
			return false;
		if (!output_file_open(&output, options->output))
			return say_cannot_write(options);
	}
	view->out = output.stream;
	view->style = wants_colour(view->out) ? COLOUR_STYLE : PLAIN_STYLE;
	return true;
}

bool output_close(struct options *options)
{
	struct view *view = &options->view;
	int cause = errno; /* of a write that failed while the view was printed */
	if (view->selection.verdicts.count > 0 && !view->selection.has_matched)
		print_message("no call matches --select %s", view->selection.patterns);
	hash_table_free(&view->selection.verdicts, NULL);
	/* A program may have started to record there since the output was opened. */
	if (view->has_no_results || (output.target && is_live_trace(output.target))) {
		output_file_discard(&output);
		return false;
	}
	errno = cause;
	return output_file_commit(&output) || say_cannot_write(options);
}

bool open_operands(const struct options *options, struct inputs *inputs)
{
	if (options->operand_count > 0)
		return inputs_open(inputs, options->operands, options->operand_count);
	if (!options->command->needs_input)
		return true;
	char *path = default_input();
	bool opened = inputs_open(inputs, &path, 1);
	free(path);
	return opened;
}

int print_view_of_operands(struct options *options,
			   void (*print)(struct view *view, struct inputs *inputs))
{
	struct view *view = &options->view;
	struct inputs inputs = {0};
	bool done = open_operands(options, &inputs) && output_open(options, &inputs);
	if (done) {
		if (view->redacts)
			inputs_redact(&inputs);
		print(view, &inputs);
		done = output_close(options);
	}
	inputs_close(&inputs);
	return !done ? EXIT_USAGE : view->has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
