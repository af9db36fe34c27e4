#include "cli/launch.h"
#include "cli/options.h"
#include "common/allocate.h"
#include "input/notice.h"
#include "view/redact.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool wants_colour(FILE *out)
{
	const char *refusal = getenv("NO_COLOR");
	return takes_escapes(out) && !(refusal && *refusal);
}

static FILE *open_output(const char *path, const struct inputs *inputs)
{
	if (!path || strcmp(path, "-") == 0)
		return stdout;
	if (inputs_include_file(inputs, path)) {
		notice("%s is an input; not writing over it", path);
		return NULL;
	}
	FILE *out = fopen(path, "we");
	if (!out)
		notice("cannot write %s: %s", path, strerror(errno));
	return out;
}

static bool print_view(struct options *options, struct inputs *inputs)
{
	struct view *view = &options->view;
	view->out = open_output(options->output, inputs);
	if (!view->out)
		return false;
	view->style = wants_colour(view->out) ? COLOUR_STYLE : PLAIN_STYLE;
	if (view->redacts)
		print_redacted(options->command->print, view, inputs);
	else
		options->command->print(view, inputs);
	if (view->selection.verdicts.count > 0 && !view->selection.has_matched)
		notice("no call matches --select %s", view->selection.patterns);
	hash_table_free(&view->selection.verdicts, NULL);
	bool failed = ferror(view->out);
	if (fclose(view->out) == 0 && !failed)
		return true;
	notice("cannot write %s: %s", options->output ? options->output : "the results",
	       strerror(errno));
	return false;
}

static bool analyze(struct options *options, char *const *paths, size_t count)
{
	struct inputs inputs = {0};
	bool done =
		(count == 0 || inputs_open(&inputs, paths, count)) && print_view(options, &inputs);
	inputs_close(&inputs);
	return done;
}

static _Noreturn void run_and_analyze(struct options *options)
{
	struct trace_list traces = {0};
	int status = launch_traced(options->operands, &traces);
	char **paths = allocate(traces.count * sizeof *paths);
	for (size_t i = 0; i < traces.count; i++)
		paths[i] = traces.files[i].path;
	if (traces.count > 0)
		analyze(options, paths, traces.count);
	free(paths);
	trace_list_free(&traces);
	exit_like(status);
}

int main(int argc, char **argv)
{
	static char *const default_input[] = {"trace.bin"};

	struct options options;
	options_parse(&options, argc, argv);
	if (options.command->runs_program)
		run_and_analyze(&options);
	bool done = options.operand_count == 0 && options.command->needs_input
			    ? analyze(&options, default_input, 1)
			    : analyze(&options, options.operands, options.operand_count);
	if (!done)
		return EXIT_USAGE;
	return options.view.has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
