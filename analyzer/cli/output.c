#include "cli/output.h"

#include "input/notice.h"
#include "input/private_facts.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool wants_colour(FILE *out)
{
	const char *refusal = getenv("NO_COLOR");
	return takes_escapes(out) && !(refusal && *refusal);
}

static FILE *open_path(const char *path, const struct inputs *inputs)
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

bool output_open(struct options *options, const struct inputs *inputs)
{
	struct view *view = &options->view;
	view->out = open_path(options->output, inputs);
	if (view->out)
		view->style = wants_colour(view->out) ? COLOUR_STYLE : PLAIN_STYLE;
	return view->out != NULL;
}

bool output_close(struct options *options)
{
	struct view *view = &options->view;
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

bool open_operands(const struct options *options, struct inputs *inputs)
{
	static char *const default_input[] = {"trace.bin"};

	if (options->operand_count > 0)
		return inputs_open(inputs, options->operands, options->operand_count);
	return !options->command->needs_input || inputs_open(inputs, default_input, 1);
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
