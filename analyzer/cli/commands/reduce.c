#include "base/message.h"
#include "cli/output.h"
#include "cli/shard.h"
#include "common/base/allocate.h"
#include "common/base/intern.h"
#include "export/reduced.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_SHARD_NAME "summary.bin"

static const char usage[] =
	"Usage: diag-analyze reduce [-o FILE] [INPUT...]\n"
	"       LAUNCHER diag-analyze reduce --shard [-o FILE] INPUT...\n"
	"\n"
	"Writes one trace that has the inputs' totals by process, thread, call path and shape,\n"
	"and their findings, but not the single calls.\n"
	"\n"
	"  -o, --output FILE   write it there, and not to standard output\n"
	"  --shard             under mpirun, srun or torchrun: take this rank's share of the\n"
	"                      files. FILE (" DEFAULT_SHARD_NAME ") gets the rank in place of %r,\n"
	"                      or else before .bin. FILE may be a folder, ending in /\n";

/* Errors are ignored, since other ranks may be creating the same folders. A real failure shows when
 * the file is opened. */
static void make_folders_for(const char *path)
{
	for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
		char *folder = checked(strndup(path, slash - path));
		mkdir(folder, 0777);
		free(folder);
	}
}

static bool write_results(struct options *options, struct inputs *inputs)
{
	if (inputs->log_count > 0) {
		print_message("%s is a log; only traces can be reduced",
			      inputs_log(inputs, 0)->path);
		return false;
	}
	if (!output_open(options, inputs))
		return false;
	write_reduced(options->view.out, inputs);
	return output_close(options);
}

static void check_usage(const struct options *options, bool is_shard)
{
	if (options->format || options->view.selection.patterns)
		print_message(
			"reduce writes a whole trace, and takes neither --format nor --select");
	else if (is_shard && launched_as()->size == 0)
		print_message("--shard needs a launcher, as in: mpirun diag-analyze reduce --shard "
			      "DIRECTORY");
	else if (is_shard && options->operand_count == 0)
		print_message("--shard needs the traces, or their directory");
	else if (!is_shard && !options->output && isatty(STDOUT_FILENO))
		print_message("reduce writes a binary trace; name a file for it with -o");
	else
		return;
	exit_for_usage();
}

/* If the output is a folder, the results go inside it under the default name. */
static const char *shard_pattern(const char *output)
{
	if (!output || !*output)
		return DEFAULT_SHARD_NAME;
	struct stat status;
	bool has_slash = output[strlen(output) - 1] == '/';
	if (!has_slash && (stat(output, &status) != 0 || !S_ISDIR(status.st_mode)))
		return output;
	char *joined = format_text("%s%s" DEFAULT_SHARD_NAME, output, has_slash ? "" : "/");
	output = intern_text(joined);
	free(joined);
	return output;
}

static int execute(struct options *options)
{
	bool is_shard = own_option(options, "shard");
	check_usage(options, is_shard);
	if (is_shard)
		options->output = shard_pattern(options->output);
	if (is_shard && !take_share(options, launched_as()))
		return EXIT_USAGE;
	if (is_shard && options->operand_count == 0) {
		print_message("rank %" PRId32 " has no file to reduce, and writes none",
			      launched_as()->rank);
		return EXIT_SUCCESS;
	}
	struct inputs inputs = {0};
	bool opened =
		is_shard ? inputs_open_share(&inputs, options->operands, options->operand_count)
			 : open_operands(options, &inputs);
	if (opened && is_shard)
		make_folders_for(options->output);
	bool done = opened && write_results(options, &inputs);
	inputs_close(&inputs);
	return done ? EXIT_SUCCESS : EXIT_USAGE;
}

const struct command reduce_command = {
	.name = "reduce",
	.summary = "a small trace with the same totals",
	.needs_input = true,
	.writes_trace = true,
	.execute = execute,
	.usage = usage,
	.own_options = {{.name = "shard"}},
};
